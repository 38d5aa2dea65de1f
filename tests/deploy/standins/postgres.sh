#!/bin/bash
# Starts PostgreSQL from the same variables as the official image, as root or as `postgres`.
set -euo pipefail

case ${1:-} in
  -*) set -- postgres "$@" ;;
  postgres) ;;
  *) exec "$@" ;;
esac

if [ "$(id -u)" = 0 ]; then
  chown postgres: "$PGDATA" /var/run/postgresql
  exec chroot --userspec=postgres:postgres / "$0" "$@"
fi

chmod 700 "$PGDATA"
if [ ! -e "$PGDATA/PG_VERSION" ]; then
  user=${POSTGRES_USER:-postgres}
  database=${POSTGRES_DB:-$user}
  password=${POSTGRES_PASSWORD:-}
  [ -z "${POSTGRES_PASSWORD_FILE:-}" ] || password=$(<"$POSTGRES_PASSWORD_FILE")
  [ -n "$password" ] || { echo "error: set POSTGRES_PASSWORD or POSTGRES_PASSWORD_FILE" >&2; exit 1; }
  initdb --username="$user" --pwfile=<(echo "$password") --auth=trust --encoding=UTF8 --no-sync --no-instructions
  echo "host all all all scram-sha-256" >>"$PGDATA/pg_hba.conf"
  # Debian packages the compiler for queries with the server, but it is left out of this image.
  printf '%s\n' "listen_addresses = '*'" "jit = off" >>"$PGDATA/postgresql.conf"
  [ "$database" = postgres ] || postgres --single postgres <<<"CREATE DATABASE \"$database\"" >/dev/null
fi
exec "$@"
