#!/usr/bin/env bash
# Runs clang-tidy on one source file, as the first configured build that holds it compiles it.
set -euo pipefail
for backend in emu hip cuda; do
  if grep -qsF "/$1\"" "build/$backend/compile_commands.json"; then
    exec clang-tidy --quiet -p "build/$backend" --extra-arg=-fno-caret-diagnostics "$1"
  fi
done
echo "crosswave: not linted, because no configured build holds it: $1" >&2
[[ -z ${CI:-} ]]
