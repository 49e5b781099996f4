setup_deb() {
    need_packages dpkg-dev
}
