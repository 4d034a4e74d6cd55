#!/usr/bin/env bash
# Stands in for qwen where a recording is replayed: it announces a chat, draws a composer and waits.
# It passes for the real qwen, which tells the version in its place, and whose guard's report it leaves.
real=$(cd "${0%/*}/../../node_modules/@qwen-code/qwen-code" && pwd -P)
[[ $1 == --version || $1 == --help ]] && exec node "$real/cli-entry.js" "$1"
printf '{"pid":%s,"root":"%s","patches":["hooks"]}' $$ "$real" >"${QWEN_CODE_SYSTEM_SETTINGS_PATH%/*}/guard.json"
while [[ $1 != --session-id ]]; do shift; done
printf '{"hook_event_name":"SessionStart","source":"startup","session_id":"%s","timestamp":"%s","transcript_path":"%s"}' \
  "$2" "$(date -u +%FT%TZ)" "$(mktemp -d)/$2.jsonl" |
  bash "${QWEN_CODE_SYSTEM_SETTINGS_PATH%/*}/hook.sh" SessionStart
printf '%s\n' '──────────' '>   Type your message' '──────────'
exec sleep infinity
