#!/usr/bin/env bash
# Stands in for qwen where a recording is replayed: it announces a chat, draws a composer and waits.
[[ $1 == --version ]] && echo 0.24.4 && exit
while [[ $1 != --session-id ]]; do shift; done
printf '{"hook_event_name":"SessionStart","source":"startup","session_id":"%s","timestamp":"%s","transcript_path":"%s"}' \
  "$2" "$(date -u +%FT%TZ)" "$(mktemp -d)/$2.jsonl" |
  bash "${QWEN_CODE_SYSTEM_SETTINGS_PATH%/*}/hook.sh" SessionStart
printf '%s\n' '──────────' '>   Type your message' '──────────'
exec sleep infinity
