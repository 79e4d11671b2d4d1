# Sourced by run, test and .ci/run, which set $root first. `install_project ''` makes .venv and installs Netledger in
# it; `install_project '[dev]'` adds the development tools. Both do nothing if the install is up to date.

venv="$root/.venv"

find_python() {
    for python in python3 python3.14 python3.13 python3.12 python3.11; do
        "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && return
    done
    echo "Netledger needs Python 3.11 or later, and found none on PATH." >&2
    return 1
}

install_project() {
    state=$(echo "$root" | cat - "$root/pyproject.toml" "$root/constraints.txt" | cksum)
    if [ -x "$venv/bin/python" ] && [ "$(cat "$venv/installed$1" 2>/dev/null)" = "$state" ]; then
        return
    fi
    echo "Installing Netledger's Python packages into $venv. This takes about a minute." >&2
    if ! "$venv/bin/python" -m pip --version >/dev/null 2>&1; then
        find_python
        "$python" -m venv --clear "$venv"
    fi
    # setuptools warns about every editable install.
    PYTHONWARNINGS=ignore "$venv/bin/python" -m pip install --quiet --disable-pip-version-check \
        --constraint "$root/constraints.txt" --editable "$root$1"
    echo "$state" | tee "$venv/installed" >"$venv/installed$1"
}
