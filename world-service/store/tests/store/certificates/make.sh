#!/usr/bin/env bash
# Makes these test certificates again, with OpenSSL 3.0. Later versions no longer make X.509 v1.
# The first three are made as in "Creating Certificates" in PostgreSQL's manual, but last for 100 years.
# Every server and client has the one key, which protects nothing.
set -euo pipefail
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
openssl genrsa -out test.key 2048
cp test.key "$work/leaf.key"

# NAME KEY SUBJECT ISSUER EXTENSIONS [DAYS]. With no extensions, the certificate is X.509 v1.
certify() {
  local name=$1 key=$work/$2.key subject=$3 issuer=$4 extensions=$5 options=(-days "${6:-36500}")
  [ -e "$key" ] || openssl genrsa -out "$key" 2048
  cp "$key" "$work/$name.signer"
  [ -z "$extensions" ] || { tr ' ' '\n' <<<"$extensions" >"$work/extensions" && options+=(-extfile "$work/extensions"); }
  if [ "$issuer" = "$name" ]; then options+=(-signkey "$key"); else options+=(-CA "$issuer.crt" -CAkey "$work/$issuer.signer"); fi
  openssl req -new -key "$key" -subj "/CN=$subject" | openssl x509 -req "${options[@]}" -out "$name.crt"
}
authority=basicConstraints=critical,CA:true

openssl req -new -x509 -days 36500 -text -key test.key -subj /CN=db.test -out self-signed.crt
certify root root root.test root $authority
certify v1 leaf db.test root ''
certify intermediate intermediate intermediate.test root $authority
certify chained leaf db.test intermediate ''
cat intermediate.crt >>chained.crt && rm intermediate.crt

certify common-name leaf db.test root basicConstraints=CA:false
certify named leaf db.test root 'subjectAltName=DNS:*.lab.test,IP:127.0.0.1'
certify expired leaf db.test root '' -1
certify for-clients leaf db.test root extendedKeyUsage=clientAuth
certify impostor impostor root.test impostor $authority
certify plain plain plain.test root ''
certify under-leaf leaf db.test plain ''
cat plain.crt >>under-leaf.crt && rm plain.crt
certify constrained constrained constrained.test constrained "$authority nameConstraints=permitted;DNS:lab.test"
certify outside leaf db.test constrained ''
