# Sourced by each of qwen's hooks, with the payload on standard input.
# Arguments: the hook's name, the policy mode, the daemon's socket.
event=$1 policy=$2 socket=$3
payload=$(cat)

# The payload waits on disk for the daemon, so none is lost while the daemon is down.
# $PPID tells our qwen from one that its shell tool started.
report() {
  local file=${BASH_SOURCE[0]%/*}/hook-$PPID-$$-$RANDOM
  printf '%s' "$payload" >"$file.tmp" && mv "$file.tmp" "$file.json"
}

# Prints the daemon's decision, or fails. The argument is the time limit, counted from the hook's start.
decide() {
  local reply
  [[ -O ${socket%/*} && ! -L ${socket%/*} ]] || return 1
  reply=$(printf '%s' "$payload" | curl -q -sf --noproxy '*' --unix-socket "$socket" --max-time $(($1 - SECONDS)) \
    -H 'Expect:' --data-binary @- "http://daemon/hook?waited=$SECONDS") && printf '%s' "$reply"
}

# The supervisor brings a dead daemon back, so a tool call waits for it.
decide_or_retry() {
  until decide 50; do
    [[ $policy != off ]] && ((SECONDS < 30)) || return 1
    sleep 0.2
  done
}

SECONDS=0
why="The policy could not be checked, because omni-qwen's daemon does not answer."
case $event/$policy in
PermissionRequest/*)
  decide_or_retry || [[ $policy != enforce ]] ||
    echo '{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"deny","message":"'"$why"'"}}}'
  ;;
PreToolUse/*)
  # "continue" holds even if another hook's "allow" replaces the decision.
  [[ $policy == ask ]] && decision=ask || decision=deny
  decide_or_retry || [[ $policy == off ]] ||
    echo '{"continue":false,"stopReason":"'"$why"'","hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"'$decision'","permissionDecisionReason":"'"$why"'"}}'
  ;;
PostToolUse*/off) ;;
PostToolUse*) decide 10 ;;
UserPromptSubmit/*)
  # qwen also runs this hook after every batch of tools, with no prompt.
  [[ $payload == *'"prompt":""'* ]] && exit 0
  report
  [[ $policy == off ]] || decide 50
  ;;
*) report ;;
esac
exit 0
