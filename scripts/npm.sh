# Single files from npm packages with pinned checksums, for the fetch scripts in this folder.
# shellcheck source=scripts/packages.sh
source "$(dirname "${BASH_SOURCE[0]}")/packages.sh"

# begin_fetch NAME DIR: makes DIR, with a scratch folder that lasts as long as the script.
begin_fetch() {
    lock_installs
    need_command npm npm
    echo "setup: fetching $1 with npm into $2" >&2
    mkdir -p "$2"
    scratch=$(mktemp -d "$2/fetch.XXXXXX")
    trap 'rm -rf "$scratch"' EXIT
}

# unpack PACKAGE SHA256 MEMBER TARGET [MEMBER TARGET]...
unpack() {
    local archive
    archive=$scratch/$(cd "$scratch" && npm pack --loglevel=error "$1" | tail -n 1)
    if ! sha256sum --check --status <<<"$2  $archive"; then
        echo "setup: $1 does not have the pinned checksum $2" >&2
        exit 1
    fi
    shift 2
    while (($#)); do
        tar --extract --gzip --to-stdout --file "$archive" "package/$1" >"$scratch/member"
        mv "$scratch/member" "$2"
        shift 2
    done
}
