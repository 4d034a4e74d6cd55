#!/usr/bin/env bash
# Installs a version of qwen for the tests into .cache/, and prints the path of its command.
# Usage: scripts/install-qwen.sh VERSION
set -euo pipefail
version=$1
root=$(cd "$(dirname "$0")/.." && pwd)

# npm writes its own lock file last, so a folder without one is an install that was cut short.
has_version() {
  [ -e "$1/node_modules/.package-lock.json" ] &&
    grep -qsF "\"version\": \"$version\"" "$1/node_modules/@qwen-code/qwen-code/package.json"
}

target=$root
has_version "$target" || target=$root/.cache/qwen-$version
if ! has_version "$target"; then
  echo "Installing qwen $version into $target" >&2
  mkdir -p "$target"
  npm install --global=false --prefix="$target" --save-exact --ignore-scripts --no-audit --no-fund --loglevel=error \
    "@qwen-code/qwen-code@$version" >&2
fi
echo "$target/node_modules/.bin/qwen"
