# Sourced by the scripts beside it.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Outside the clone, so that later runs on this machine find them.
tools=${XDG_CACHE_HOME:-$HOME/.cache}/ocl4dnn_ext-ci

stage() {
    printf '\n== %d:%02d  %s\n' $((SECONDS / 60)) $((SECONDS % 60)) "$*"
}

fail() {
    echo "$*" >&2
    exit 1
}

# conda_prefix PACKAGE=VERSION...: installs them from conda-forge if need be, and prints their prefix.
conda_prefix() {
    local prefix=$tools/${1/=/-}
    if [ ! -e "$prefix/complete" ]; then
        command -v micromamba >/dev/null || fail "Installing $1 needs micromamba on the PATH."
        rm -rf "$prefix"
        micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$@" >&2 || fail "Cannot install $1."
        touch "$prefix/complete"
    fi
    echo "$prefix"
}
