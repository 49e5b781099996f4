setup_perf() {
    need_command perf linux-perf
}
