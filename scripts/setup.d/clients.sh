clients=build/clients

need_jdbc_driver() {
    local pom=tests/clients/pom.xml
    cmp -s "$pom" "$clients/jdbc/pom.xml" && return
    echo "setup: fetching Microsoft's JDBC driver into $clients/jdbc" >&2
    rm -rf "$clients/jdbc"
    mvn --quiet --batch-mode --file "$pom" dependency:copy-dependencies \
        -DincludeArtifactIds=mssql-jdbc -DoutputDirectory="$PWD/$clients/jdbc"
    cp "$pom" "$clients/jdbc/pom.xml"
}

need_tedious() {
    [[ -d $clients/node/node_modules/tedious ]] && return
    echo "setup: installing tedious into $clients/node" >&2
    npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$clients/node" \
        tedious@19.2.2
}

# need_conda_program COMMAND PACKAGE
need_conda_program() {
    [[ -x $clients/$1/bin/$1 ]] && return
    if ! command -v micromamba >/dev/null; then
        echo "setup: $2 comes from conda-forge. Install micromamba first." >&2
        return 1
    fi
    echo "setup: installing $2 into $clients/$1" >&2
    micromamba create --yes --quiet --prefix "$PWD/$clients/$1" --channel conda-forge "$2"
}

need_conda_clients() {
    need_conda_program sqlcmd go-sqlcmd=1.10.0
    need_conda_program pwsh powershell=7
}

setup_clients() {
    setup_test
    need_packages freetds-bin tdsodbc libltdl7 libgssapi-krb5-2
    need_command javac default-jdk-headless
    need_command mvn maven
    need_command npm npm
    # Each has a package manager to itself, and mostly waits for it.
    local fetch fetches=() status=0
    for fetch in setup_serve need_jdbc_driver need_tedious need_conda_clients; do
        "$fetch" &
        fetches+=($!)
    done
    for fetch in "${fetches[@]}"; do wait "$fetch" || status=1; done
    return $status
}
