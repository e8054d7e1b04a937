#!/bin/sh
# Installs what it can of Chromium, PostgreSQL and Redis, for the tests. Usage: get-test-programs.sh PYTHON
packages=$(sh scripts/missing-servers.sh)
command -v chromium-headless-shell >/dev/null || packages="$packages chromium-headless-shell fonts-liberation"

# Debian's Chromium brings its system libraries along. Ubuntu's is a snap, which does not run in containers.
if [ -n "$packages" ] && [ "$(id -u)" = 0 ] && grep -qsx 'ID=debian' /etc/os-release; then
    export DEBIAN_FRONTEND=noninteractive
    apt-get update -qq && apt-get install -y -qq --no-install-recommends $packages >/dev/null
fi

command -v chromium-headless-shell >/dev/null || command -v chromium >/dev/null ||
    command -v chromium-browser >/dev/null || "$1" -m playwright install chromium || {
    echo "The browser tests need Chromium, and it could not be installed. Put 'chromium' on the PATH." >&2
    exit 1
}
