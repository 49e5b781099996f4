# The servers that stand in for Azure Storage and S3.

# Later versions need a newer Node than Debian's.
need_azurite() {
    [[ -x $clients/azurite/node_modules/.bin/azurite-blob ]] && return
    echo "setup: installing Azurite into $clients/azurite" >&2
    npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$clients/azurite" \
        azurite@3.35.0
}

setup_stores() {
    setup_test
    need_command npm npm
    need_azurite &
    local azurite=$! status=0
    need_conda_program minio minio-server=2025.01.20.14.49.07 || status=1
    wait "$azurite" && return $status
}
