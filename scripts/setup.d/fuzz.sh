setup_fuzz() {
    setup_test
    need_packages clang libclang-rt-dev
}
