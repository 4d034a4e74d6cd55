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
_omni_take OMNI_QWEN_AGAIN
_omni_again=("${_omni_words[@]}")
_omni_take OMNI_QWEN_ARG

trap : INT QUIT
while :; do
  "${_omni_words[@]}"
  _omni_code=$?
  # The daemon asks for a relaunch by leaving its further words, one a line.
  [[ -e $_omni_dir/again ]] || break
  _omni_words=("${_omni_again[@]}")
  while IFS= read -r _omni_word; do _omni_words+=("$_omni_word"); done <"$_omni_dir/again"
  rm "$_omni_dir/again"
  printf '\033[H\033[2J'
done

tmux capture-pane -p -J -S -1000 >"$_omni_dir/screen"
echo "$_omni_code" >"$_omni_dir/exit"

# A tmux command that qwen ran may have added windows here, which would outlive the session.
tmux kill-server
