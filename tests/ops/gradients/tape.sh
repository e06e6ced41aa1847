#!/bin/sh
# The example's loss starts at that of a guess and keeps falling, on its own data and on files.
set -eu
tape=${top_builddir:?}/examples/tape
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

# learns CLASSES [FILE...]
learns() {
  classes=$1
  shift
  "$tape" "$@" >"$folder/losses"
  cat "$folder/losses"
  awk -v classes="$classes" '
    NR == 1 && ($NF - log(classes)) ^ 2 > 1e-8 || NR > 1 && !($NF < loss) { wrong = 1 }
    { loss = $NF }
    END { exit wrong || NR < 2 || loss > log(classes) / 4 }' "$folder/losses"
}

# save NAME SHAPE BYTES writes an array of uint8.
save() {
  printf '\223NUMPY\1\0v\0%-117s\n%b' "{'descr': '|u1', 'fortran_order': False, 'shape': $2}" "$3" >"$folder/$1"
}

learns 3

save images.npy '(4, 2, 2)' '\07\01\02\01\01\06\01\02\05\02\01\01\02\07\02\01'
save labels.npy '(4,)' '\0\01\0\01'
learns 2 "$folder/images.npy" "$folder/labels.npy"

save few.npy '(3,)' '\0\01\0'
if "$tape" "$folder/images.npy" "$folder/few.npy" 2>"$folder/errors"; then exit 1; fi
grep '^tape: reshape: ' "$folder/errors"
