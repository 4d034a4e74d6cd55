# Usage: sh -c "$this" NAME GAVE_UP_FILE COMMAND...
# Runs COMMAND until it exits with 0. Ten short runs in a row are a crash loop.
gave_up=$1
shift
short_runs=0
while :; do
  started=$(date +%s)
  "$@" && exit 0
  code=$?
  if [ $(($(date +%s) - started)) -lt 5 ]; then short_runs=$((short_runs + 1)); else short_runs=0; fi
  if [ "$short_runs" -ge 10 ]; then
    echo "$code" >"$gave_up"
    exit 1
  fi
  if [ "$short_runs" -ge 5 ]; then sleep 1; elif [ "$short_runs" -ge 2 ]; then sleep 0.2; fi
done
