# Sourced by each of qwen's hooks, with the payload on standard input.
dir=${BASH_SOURCE[0]%/*}

# The payload waits on disk for the daemon, so none is lost while the daemon is down.
# $PPID tells our qwen from one that its shell tool started.
payload=$dir/hook-$PPID-$$-$RANDOM
cat >"$payload.tmp" && mv "$payload.tmp" "$payload.json"
exit 0
