#!/bin/sh
# A script does the first step, and a person takes over at the terminal.
set -eu
id=$(omni-qwen --detach --title "Nightly failure")
omni-qwen send "$id" "${1:-Find out why the nightly build failed.}" --wait --timeout 600
exec omni-qwen --resume "$id"
