#!/bin/sh
# Ray runs this in HAProxy's place, so that its configuration can be changed where Ray has no setting. The stats and
# metrics ports move to loopback, and the lines that haproxy.py wrote go into the API's frontend and backend.
for argument; do
    case $argument in *.cfg)
        sed -i -E -e 's/^( *bind) \*?:/\1 127.0.0.1:/' -e "/^backend http-/r $DST_HAPROXY_LINES/backend" \
            -e '/^frontend http_frontend/,/bind /{/bind /{' -e "r $DST_HAPROXY_LINES/frontend" -e 'd}}' "$argument"
    esac
done
exec "$DST_HAPROXY" "$@"
