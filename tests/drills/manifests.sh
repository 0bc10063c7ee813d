#!/usr/bin/env bash
# Checks the files of deploy/ that no drill runs, each with its own tool.
set -euo pipefail
cd "$(dirname "$0")/../.."

kubernetes-validate --strict deploy/kubernetes.yaml

# systemd wants the program to exist, and only warns of a setting that it does not know.
unit=$(mktemp --directory)/facespan.service
trap 'rm -r "${unit%/*}"' EXIT
sed "s|^ExecStart=/usr/local/bin|ExecStart=$PWD/target/release|" deploy/facespan.service > "$unit"
systemd-analyze verify "$unit" 2>&1 | diff /dev/null -
systemd-analyze security --offline=true --threshold=20 "$unit" | tail -1
