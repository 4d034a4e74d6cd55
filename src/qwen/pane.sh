# The one process of the tmux pane. Usage: bash -p pane.sh
# bash, because sh drops variables with unusual names; -p, so that it runs no start-up file.
_omni_dir=${0%/*}
exec 9<>"$_omni_dir/alive"

# The command comes through the environment: tmux limits and parses a command line, and shows it to all.
_omni_command=()
for ((_omni_n = 0; _omni_n < OMNI_QWEN_ARGC; _omni_n++)); do
  _omni_name=OMNI_QWEN_ARG_$_omni_n
  _omni_command+=("${!_omni_name}")
  unset "$_omni_name"
done
unset OMNI_QWEN_ARGC

trap : INT QUIT
"${_omni_command[@]}"
_omni_code=$?

tmux capture-pane -p -J -S -1000 >"$_omni_dir/screen"
echo "$_omni_code" >"$_omni_dir/exit"

# A tmux command that qwen ran may have added windows here, which would outlive the session.
tmux kill-server
