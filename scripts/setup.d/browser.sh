setup_browser() {
    setup_test
    need_command chromium chromium
    need_python browser
}
