#!/bin/sh
# Usage: check-prerequisites.sh PYTHON
# Names each missing prerequisite and how to install it. Uses only shell built-ins.
python=$1
status=0

missing() { # what, Debian's package, Fedora's package, the macOS command
    echo "Turnfold needs $1. To install it:" >&2
    echo "  Debian, Ubuntu:  sudo apt install $2" >&2
    echo "  Fedora:          sudo dnf install $3" >&2
    echo "  macOS:           $4" >&2
    status=1
}

if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
    missing "Python 3.11 or later, and '$python' is not that" \
        "python3 python3-venv python3-dev" "python3 python3-devel" "brew install python"
    echo "If you have it under another name, say so: make run PYTHON=python3.12" >&2
    exit 1
fi

"$python" -c 'import ensurepip, venv' 2>/dev/null ||
    missing "Python's venv module" python3-venv python3 "brew install python"

include=$("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')
[ -f "$include/Python.h" ] ||
    missing "Python's C headers" python3-dev python3-devel "brew install python"

compiler=${CC:-$("$python" -c 'import sysconfig; print(sysconfig.get_config_var("CC"))')}
command -v "${compiler%% *}" >/dev/null ||
    missing "a C compiler (${compiler%% *})" build-essential gcc "xcode-select --install"

exit $status
