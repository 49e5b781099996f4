# Debian packages on demand, for the scripts in this folder.

# make runs targets in parallel, and neither apt nor pip can share its work.
lock_installs() {
    exec 9<"$(dirname "${BASH_SOURCE[0]}")"
    flock 9
}

install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "setup: no apt-get here. Install this system's equivalent of: $*" >&2
        return 1
    fi
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    echo "setup: installing with apt: $*" >&2
    "${apt[@]}" update
    "${apt[@]}" install --yes --no-install-recommends "$@" >/dev/null
}

# Without dpkg there is nothing to ask, and the compiler names what is missing.
need_packages() {
    command -v dpkg-query >/dev/null || return 0
    local installed package missing=()
    installed=$(dpkg-query --show --showformat='${db:Status-Status} ${Package}\n' "$@" 2>/dev/null) ||
        true
    for package; do
        grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
    done
    ((${#missing[@]} == 0)) || install_packages "${missing[@]}"
}

# need_command COMMAND PACKAGE: a command from any source will do.
need_command() {
    command -v "$1" >/dev/null || install_packages "$2"
}
