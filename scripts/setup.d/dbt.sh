# dbt pins many packages, so it has a Python environment of its own.
setup_dbt() {
    need_packages unixodbc libltdl7 libgssapi-krb5-2
    venv=build/clients/dbt need_python dbt
}
