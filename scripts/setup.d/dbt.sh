# dbt pins many packages, so it has a Python environment of its own.
setup_dbt() {
    setup_test
    need_packages unixodbc libltdl7 libgssapi-krb5-2
    # It imports a small part of them, so that compiling all would be most of the time.
    PIP_COMPILE=false venv=build/clients/dbt need_python dbt
}
