#!/bin/sh
# Measures the generator on PyTorch's list of ops, and fails if it misses a target.
# Usage: generator.sh native_functions.yaml, with the command to measure in $VIEWFOLD.
# It needs GNU time. CPU time includes m4's.
set -eu

yaml=${1:?usage: generator.sh native_functions.yaml}
viewfold=${VIEWFOLD:-viewfold}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# measure NAME ARGUMENT...  adds the line "NAME user system KiB" to the log
measure() {
  name=$1
  shift
  rm -rf "$work/out"
  env time -a -o "$work/log" -f "$name %U %S %M" "$viewfold" "$@" 2>"$work/errors" ||
    { cat "$work/errors" >&2; exit 1; }
}

"$viewfold" import "$yaml" -o "$work/aten.lua" 2>&1 | grep '^viewfold: [ie]'
for copy in 0 1 2 3 4 5 6 7 8 9; do
  sed -E "s/^(op |view |  c_name = )\"/&v$copy/" "$work/aten.lua"
done >"$work/tenfold.lua"

# Both sizes get about the same time, so that a busy machine slows them alike.
for round in 1 2 3 4 5 6 7 8 9 10; do
  measure import import "$yaml" -o "$work/out/aten.lua"
  measure generate generate "$work/aten.lua" -o "$work/out"
  [ "$round" != 5 ] || measure tenfold generate "$work/tenfold.lua" -o "$work/out"
done

awk '
  function show(what, value, unit, limit) {
    printf "%-34s %6.2f %-3s (at most %d)%s\n", what, value, unit, limit, (value > limit ? "  MISSED" : "")
    if (value > limit) missed = 1
  }
  { seconds[$1] += $2 + $3; runs[$1]++ }
  $1 != "tenfold" && $4 > peak { peak = $4 }
  $4 > memory[$1] { memory[$1] = $4 }
  END {
    for (name in runs) seconds[name] /= runs[name]
    printf "import %.2f s, generate %.2f s, generate ten times as many %.2f s\n",
      seconds["import"], seconds["generate"], seconds["tenfold"]
    show("import and generate, CPU time", seconds["import"] + seconds["generate"], "s", 2)
    show("largest process", peak * 1024 / 1e6, "MB", 100)
    show("ten times as many descriptions", seconds["tenfold"] / seconds["generate"], "x", 12)
    show("and their memory", memory["tenfold"] / memory["generate"], "x", 12)
    exit missed
  }
' "$work/log"
