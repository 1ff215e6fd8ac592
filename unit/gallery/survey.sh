#!/usr/bin/env bash
# Runs each bug of the gallery that cannot hang on this machine's GPU, in a process of its own, and
# prints what became of it.
#
# usage: survey.sh PATH/TO/crosswave-tests [TOOL [ARGUMENT...]]
# A TOOL wraps each process, and must exit with status 9 if it has found something.
set -euo pipefail

run_one() {
  local bug=$1 tests=$2 status=0 output
  shift 2
  output=$("$@" "$tests" "gallery survey" --section "$bug" 2>&1) || status=$?
  printf '%s | %s%s\n' "$bug" "$(sed -n 's/^outcome: //p' <<<"$output" | grep . || echo "did not run")" \
    "$( ((status == 9)) && echo " | reported")"
}
export -f run_one

{ "$1" "gallery survey" --section none || true; } | sed -n 's/^bug: //p' |
  xargs -d '\n' -P 8 -I {} bash -c 'run_one "$@"' - {} "$@" | sort
