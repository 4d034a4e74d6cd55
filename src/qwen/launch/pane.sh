# The one process of the tmux pane. Usage: bash -p pane.sh
# bash, because sh drops variables with unusual names; -p, so that it runs no start-up file.
_omni_dir=${0%/*}
exec 9<>"$_omni_dir/alive"

# Commands come through the environment: tmux limits and parses a command line, and shows it to all.
# This moves the words PREFIX_0, PREFIX_1... from there into _omni_words.
_omni_take() {
  local n name
  _omni_words=()
  for ((n = 0; ; n++)); do
    name=$1_$n
    [[ ${!name+set} ]] || break
    _omni_words+=("${!name}")
    unset "$name"
  done
}
_omni_take OMNI_QWEN_FIRST
_omni_first=("${_omni_words[@]}")
_omni_take OMNI_QWEN_AGAIN
_omni_again=("${_omni_words[@]}")
_omni_take OMNI_QWEN_SAME
_omni_same=("${_omni_words[@]}")
_omni_take OMNI_QWEN_ARG

# qwen restarts itself with the same words, as after /trust or /update, and then refuses the chat that it has
# recorded since. This succeeds if that is what happened, with --resume in the place of --session-id.
_omni_resume_instead() {
  local n
  ((_omni_code == 1)) || return 1
  for n in "${!_omni_same[@]}"; do
    [[ ${_omni_same[n]} == --session-id ]] || continue
    [[ $(tmux capture-pane -p -J) == *"Session Id ${_omni_same[n + 1]} already exists"* ]] || return 1
    _omni_same[n]=--resume
    return 0
  done
  return 1
}

trap : INT QUIT
((${#_omni_first[@]} == 0)) || "${_omni_first[@]}"
while :; do
  "${_omni_words[@]}"
  _omni_code=$?
  # The daemon asks for a relaunch by leaving its further words, one a line.
  if [[ -e $_omni_dir/again ]]; then
    _omni_same=("${_omni_again[@]}")
    while IFS= read -r _omni_word; do _omni_same+=("$_omni_word"); done <"$_omni_dir/again"
    rm "$_omni_dir/again"
  else
    _omni_resume_instead || break
  fi
  _omni_words=("${_omni_same[@]}")
  printf '\033[H\033[2J'
done

tmux capture-pane -p -J -S -1000 >"$_omni_dir/screen"
echo "$_omni_code" >"$_omni_dir/exit"

# A tmux command that qwen ran may have added windows here, which would outlive the session.
tmux kill-server
