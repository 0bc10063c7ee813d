#!/usr/bin/env bash
# Runs a command beside a throwaway PostgreSQL server, on which the API tests then run in place of SQLite.
#
# Usage, as root, with Debian's postgresql: tests/postgres.sh cargo test --release --test api
set -euo pipefail

programs=$(find /usr/lib/postgresql -maxdepth 2 -name bin | sort --version-sort | tail -1)
port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
folder=$(mktemp --directory)
chown postgres "$folder"

as_postgres() {
    (cd / && runuser --user postgres -- "$programs/$1" --pgdata "$folder/data" "${@:2}" > /dev/null)
}

clean_up() {
    as_postgres pg_ctl stop --mode immediate
    rm -rf "$folder"
}

as_postgres initdb --auth trust --no-sync --encoding UTF8 --locale C.UTF-8
trap clean_up EXIT
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=postgres -addext basicConstraints=CA:FALSE \
    -keyout "$folder/data/server.key" -out "$folder/data/server.crt" 2> /dev/null
chown postgres "$folder"/data/server.*
as_postgres pg_ctl start --log "$folder/log" --options "-h 127.0.0.1 -p $port -k $folder -N 300 -c fsync=off -c ssl=on"
FACESPAN_TEST_POSTGRES_ROOT=$folder/data/server.crt FACESPAN_TEST_POSTGRES=postgres://postgres@127.0.0.1:$port "$@"
