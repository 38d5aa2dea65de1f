#!/bin/bash
# Makes the keys and the database's password, and copies each role's files to a volume of its own.
# With arguments it is `troupe`, beside the authority: `docker compose run --rm keys token player --name ada`.
set -euo pipefail
[ $# = 0 ] || exec troupe "$@"
umask 077

# By renaming, so that a running service never reads half a file.
give() {
  local file=$1 folder=$2 owner=$3 mode=$4
  rm -f "$folder/.new"
  cp "$file" "$folder/.new"
  chmod "$mode" "$folder/.new"
  chown "$owner" "$folder/.new"
  mv -f "$folder/.new" "$folder/${file##*/}"
}

read -ra hosts <<<"$HOSTS"
troupe keys "${hosts[@]}"
for role in world bridge agent operator; do
  for file in "keys/$role"/*; do give "$file" "/out/$role" 65532 400; done
done

# The users of other people's images vary, so these are guarded only by who mounts their volumes.
for file in keys/watcher/*; do give "$file" /out/watcher 0 444; done
if [ ! -s /out/database/password ]; then
  head -c 30 /dev/urandom | base32 --wrap=0 >password
  give password /out/database 0 444
  rm password
fi
