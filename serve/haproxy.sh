#!/bin/sh
# Ray runs this in HAProxy's place, so that its configuration can be changed where Ray has no setting:
# - The API listens at the address that was asked for, and the stats and metrics ports on loopback.
# - A request's body is awaited, since only a request that was held whole can be sent again when its replica dies.
api="bind $DST_HAPROXY_BIND\n    option http-buffer-request\n    timeout http-request ${DST_HAPROXY_UPLOAD_S}s"
for argument; do
    case $argument in *.cfg)
        sed -i -E -e 's/^( *bind) \*?:/\1 127.0.0.1:/' -e "/^frontend http_frontend/,/bind /s/bind .*/$api/" "$argument"
    esac
done
exec "$DST_HAPROXY" "$@"
