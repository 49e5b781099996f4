# The clients that the benchmark and the soak of `tarn serve` use, and its rival.
setup_serve() {
    setup_build
    need_packages postgresql freetds-bin libltdl7 libgssapi-krb5-2
    need_python clients
}
