#!/bin/sh
# Prints the Debian packages of the servers that the tests need and this machine lacks.
command -v initdb >/dev/null || ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || printf 'postgresql '
command -v redis-server >/dev/null || printf 'redis-server '
