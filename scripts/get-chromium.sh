#!/bin/sh
# Makes sure that the browser tests have a Chromium. Usage: get-chromium.sh PYTHON
if command -v chromium >/dev/null || command -v chromium-browser >/dev/null; then
    exit 0
fi

# Debian's package brings its system libraries along. Ubuntu's is a snap, which does not run in containers.
if [ "$(id -u)" = 0 ] && grep -qsx 'ID=debian' /etc/os-release; then
    apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium >/dev/null
else
    "$1" -m playwright install chromium
fi || {
    echo "The browser tests need Chromium, and it could not be installed. Put 'chromium' on the PATH." >&2
    exit 1
}
