# The system's libraries that a staged tree needs, for the scripts in this folder.

# linked_libraries FILE...: the paths of all that they load at their start, but tarn's own.
linked_libraries() {
    ldd "$@" | awk '$2 == "=>" && $3 !~ /\/lib\/tarn\// { print $3 }' | sort -u
}

# The Debian package that a library comes from.
package_of() {
    dpkg-query --search "*/$(basename "$(realpath "$1")")" | sed -n '1s/[:,].*//p'
}
