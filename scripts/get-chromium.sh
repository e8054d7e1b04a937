#!/bin/sh
# Makes sure that the browser tests have a Chromium. Usage: get-chromium.sh PYTHON
command -v chromium-headless-shell >/dev/null && exit 0

# Debian's package brings its system libraries along. Ubuntu's is a snap, which does not run in containers.
if [ "$(id -u)" = 0 ] && grep -qsx 'ID=debian' /etc/os-release; then
    export DEBIAN_FRONTEND=noninteractive
    apt-get update -qq && apt-get install -y -qq chromium-headless-shell >/dev/null && exit 0
fi

command -v chromium >/dev/null || command -v chromium-browser >/dev/null || "$1" -m playwright install chromium || {
    echo "The browser tests need Chromium, and it could not be installed. Put 'chromium' on the PATH." >&2
    exit 1
}
