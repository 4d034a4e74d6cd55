#!/bin/sh
# Asks one question about the last commit. The job fails if the turn does, or wants to run something.
set -eu
git show HEAD | omni-qwen -p "${1:-Does this commit need a changelog entry?}" --timeout 300 >answer.md
cat answer.md
