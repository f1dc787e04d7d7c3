#!/bin/sh
# Run a command where DDS can reach nothing outside: a network namespace with only loopback,
# and shared memory of its own.
[ "$(id -u)" = 0 ] || as_root=--map-root-user
exec unshare $as_root --net --mount sh -c \
    'ip link set lo up && mount -t tmpfs tmpfs /dev/shm && exec "$@"' sh "$@"
