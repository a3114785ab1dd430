#!/bin/sh
# Ray runs this in HAProxy's place. Its configuration opens the stats and metrics ports on every interface, and has
# one address for the API and the replicas. Here the API gets the address that was asked for, and the rest loopback.
for argument; do
    case $argument in *.cfg)
        sed -i -E -e 's/^( *bind) \*?:/\1 127.0.0.1:/' \
            -e "/^frontend http_frontend/,/bind /s/bind .*/bind $DST_HAPROXY_BIND/" "$argument"
    esac
done
exec "$DST_HAPROXY" "$@"
