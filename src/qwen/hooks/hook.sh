# Sourced by each of qwen's hooks, with the payload on standard input.
# Arguments: the hook's name, the policy mode, the daemon's socket, the seconds to wait for a dead daemon,
# the reply to give after that, and the one that replaces it where the hook counts for a budget.
event=$1 policy=$2 socket=$3 patience=$4 fallback=$5 uncounted=${6-}
here=${BASH_SOURCE[0]%/*}
payload=$(cat)

# The payload waits on disk for the daemon, so none is lost while the daemon is down.
# $PPID tells our qwen from one that its shell tool started.
report() {
  local file=$here/hook-$PPID-$$-$RANDOM
  printf '%s' "$payload" >"$file.tmp" && mv "$file.tmp" "$file.json"
}

# Prints the daemon's decision, or fails. The argument is the time limit, counted from the hook's start.
decide() {
  local reply route=hook
  [[ $event != PostToolBatch ]] || route=step
  [[ -O ${socket%/*} && ! -L ${socket%/*} ]] && ((SECONDS < $1)) || return 1
  reply=$(printf '%s' "$payload" | curl -q -sf --noproxy '*' --unix-socket "$socket" --max-time $(($1 - SECONDS)) \
    -H 'Expect:' --data-binary @- "http://daemon/$route?waited=$SECONDS&event=$event") && printf '%s' "$reply"
}

# The supervisor brings a dead daemon back, so a tool call waits for it.
decide_or_retry() {
  until decide 50; do
    [[ $policy != off || $uncounted ]] && ((SECONDS < patience)) || return 1
    sleep 0.2
  done
}

# Some builds also run their prompt hook after every batch of tools, with no prompt, before they call the model again.
has_no_prompt() { [[ $payload == *'"prompt":""'* ]]; }

# The guard may have asked the daemon already, from within qwen.
SECONDS=$OMNI_QWEN_WAITED
if [[ $uncounted ]]; then
  [[ $event != UserPromptSubmit ]] || has_no_prompt || report
  decide_or_retry || printf '%s' "$uncounted"
  exit 0
fi
case $event/$policy in
PreToolUse/ask)
  # The daemon must learn that this call was put to a person, or it would take it for one that slipped by.
  decide_or_retry || { report && printf '%s' "$fallback" || exit 1; }
  ;;
PermissionRequest/* | PreToolUse/*) decide_or_retry || printf '%s' "$fallback" ;;
PostToolBatch/*) [[ ! -e $here/step-wanted ]] || decide 20 ;;
PostToolUse*/off) ;;
PostToolUse*) decide 20 ;;
UserPromptSubmit/*)
  has_no_prompt && exit 0
  report
  # A prompt or a result that gets no verdict here waits for one in its request to the model.
  # After an undo, the daemon has a note for the model.
  notes=("$here"/../undone/*.json)
  [[ $policy == off && ! -e ${notes[0]} ]] || decide 50
  ;;
*) report ;;
esac
exit 0
