# Sourced by the other scripts. `prepare FILE` makes .venv hold the packages that FILE pins, and Tollcheck itself.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv="$root/.venv"

find_python() {
    local candidate
    for candidate in ${PYTHON:-python3 python3.14 python3.13 python3.12 python3.11 python}; do
        if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$candidate"
            return
        fi
    done
    echo "Tollcheck needs Python 3.11 or newer. Install it, or name it in PYTHON." >&2
    return 1
}

create_venv() {
    local python
    python=$(find_python)
    if "$python" -m venv --clear "$venv" >/dev/null 2>&1; then
        return
    fi
    # Debian and Ubuntu ship Python without the part of venv that installs pip.
    if ! { "$python" -m venv --clear --without-pip "$venv" && "$python" -m pip --python "$venv/bin/python" install -q pip; } >&2; then
        echo "Could not create $venv. On Debian or Ubuntu, install the package python3-venv." >&2
        return 1
    fi
}

prepare() {
    local stamp="$venv/.installed-${1//\//-}" wanted log
    # The checkout's path is part of it, because a virtual environment does not survive a move.
    wanted=$({ echo "$root"; cat "$root"/requirements*.txt "$root/$1" "$root/pyproject.toml"; } | cksum)
    if [ -x "$venv/bin/python" ] && [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ]; then
        return
    fi
    echo "Installing into .venv. This takes a minute, once." >&2
    "$venv/bin/pip" --version >/dev/null 2>&1 || create_venv
    if ! log=$("$venv/bin/pip" install -q --disable-pip-version-check -r "$root/$1" -e "$root" 2>&1); then
        echo "$log" >&2
        return 1
    fi
    echo "$wanted" >"$stamp"
}
