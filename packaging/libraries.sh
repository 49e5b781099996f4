# The Debian package that a library comes from. dpkg may know its folder with or without /usr.
package_of() {
    local path
    path=$(realpath "$1")
    dpkg-query --search "*${path#/usr}" | sed -n '1s/[:,].*//p'
}
