# Usage: sh -c "$this" NAME GAVE_UP_FILE ON_GIVING_UP READY_SCRIPT NODE ARGUMENT...
# Runs NODE until it exits with 0. Ten short runs in a row are a crash loop.
gave_up=$1 on_giving_up=$2 ready_script=$3 node=$4
shift 3
short_runs=0 waited=0
while :; do
  # A version manager may have removed the Node that started this.
  if [ ! -x "$node" ] && other=$(command -v node); then
    node=$other
    shift
    set -- "$node" "$@"
  fi
  started=$(date +%s)
  "$@" && exit 0
  code=$?
  # A kill comes from outside, and says less about the program than an exit does.
  if [ "$code" -eq 137 ]; then short=2; else short=5; fi
  if [ $(($(date +%s) - started)) -lt "$short" ]; then short_runs=$((short_runs + 1)); else short_runs=0 waited=0; fi
  if [ "$short_runs" -ge 10 ]; then
    echo "$code" >"$gave_up"
    eval "$on_giving_up"
    exit 1
  fi
  if [ "$short_runs" -ge 5 ]; then sleep 1; elif [ "$short_runs" -ge 2 ]; then sleep 0.2; fi
  # An upgrade takes the package away for a while. Starts that must fail would look like a crash loop.
  while [ -x "$node" ] && [ "$waited" -lt 120 ] && [ "$("$node" "$ready_script" 2>/dev/null)" != ready ]; do
    [ "$waited" -gt 0 ] || echo "Waiting for omni-qwen's files, which are missing or incomplete." >&2
    waited=$((waited + 1))
    sleep 1
  done
done
