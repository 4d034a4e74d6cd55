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
  # The install script that was skipped gives ripgrep its run bit.
  find "$target/node_modules/@qwen-code/qwen-code/vendor" -name rg -exec chmod +x {} +
fi
command=$target/node_modules/.bin/qwen

# From 0.25 on, qwen does not run on Node 20. There it gets a wrapper that starts it on conda-forge's Node 22.
minor=$(cut -d. -f2 <<<"$version")
if ((minor >= 25)) && ! node -e 'process.exit(Number(parseInt(process.versions.node) < 22))' 2>/dev/null; then
  node=$root/.cache/node-22/bin/node
  [ -x "$node" ] || micromamba create -y -q -p "$root/.cache/node-22" -c conda-forge nodejs=22 >&2
  [ -x "$target/qwen" ] || {
    printf '#!/usr/bin/env bash\nexec %q %q "$@"\n' "$node" "$command" >"$target/qwen"
    chmod +x "$target/qwen"
  }
  command=$target/qwen
fi
echo "$command"
