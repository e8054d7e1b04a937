#!/bin/sh
# Says in one line what this machine lacks. Usage: check-prerequisites.sh PYTHON
python=$1

need() {
    echo "Loop Studio needs $1" >&2
    exit 1
}

"$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null ||
    need "Python 3.11 or newer as '$python'. Install it, or name yours: make run PYTHON=python3.12"
"$python" -c 'import ensurepip, venv' 2>/dev/null ||
    need "Python's venv module. On Debian or Ubuntu: apt-get install python3-venv"
# These are the versions that Vite runs on.
node -e 'const [a, b] = process.versions.node.split(".").map(Number)
process.exit((a === 20 && b >= 19) || (a === 22 && b >= 12) || a > 22 ? 0 : 1)' 2>/dev/null ||
    need "Node.js 20.19, 22.12 or newer to build its front end. Install it from nodejs.org."
command -v npm >/dev/null || need "npm to build its front end. It comes with Node.js from nodejs.org."
