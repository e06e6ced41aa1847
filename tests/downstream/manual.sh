#!/bin/sh
# Follows the tutorial in an empty folder, and builds the modules of the pages on targets, formulas
# and kernels, and of the cookbook.
every_isa=yes
# shellcheck source=tests/downstream/installed.sh
. "${top_srcdir:?}/tests/downstream/installed.sh"
skip_without cmake pkg-config
install_into prefix

# Turns a page into a script. A block goes to the end of the file that the line before it names
# last, if that line ends in a colon. Otherwise a Lua block goes on in the last such file, a shell
# block is run, a text or C block holds lines that the one before it must have printed, and a Python
# block prints what its last comment says.
script_of() {
  # shellcheck disable=SC2016 # The dollars are awk's, and the backquotes Markdown's.
  awk '
    !fence && /^```/ {
      fence = $1
      if (match(before, /`[A-Za-z_]+\.[a-z]+`:$/)) file = substr(before, RSTART + 1, RLENGTH - 3)
      if (RSTART || fence == "```lua") print "cat >>" file " <<\\END"
      else if (fence == "```sh") print "{"
      else if (fence == "```text" || fence == "```c") print "expect <<\\END"
      else if (fence == "```python") print "run_python <<\\END"
      next
    }
    fence && /^```/ { print (fence == "```sh" ? "} >\"$work/output\"" : "END"); fence = before = ""; next }
    fence { print; next }
    NF { before = $0 }
  ' "$top_srcdir/docs/$1"
}

expect() {
  while read -r line; do said "$line"; done
}

# blocks LANGUAGE PAGE: all of a page's blocks in that language, one after the other.
blocks() {
  awk -v opening="\`\`\`$1" '/^```/ { inside = $0 == opening; next } inside' "$top_srcdir/docs/$2"
}

run_python() {
  cat >example.py
  if [ -d "${top_builddir:?}/python" ] && "${PYTHON:?}" -c 'import numpy' 2>/dev/null; then
    succeeds env PYTHONPATH="$top_builddir/python" XDG_CACHE_HOME="$work" "$PYTHON" -B example.py
    test "$(cat "$work/output")" = "$(sed -n '$s/.*# //p' example.py)" || fail "$(cat "$work/output")"
  fi
}

mkdir tutorial targets cookbook formulas kernels
(cd tutorial && eval "$(script_of tutorial.md)")
test -x tutorial/audio/build/main || fail "the tutorial built nothing"
(cd targets && eval "$(script_of targets.md)")
targets/main || fail "the plain kernel is wrong"
targets/alone || fail "the standalone module is wrong"

cd cookbook
blocks lua cookbook.md >cook.lua
succeeds viewfold check cook.lua
{ blocks python cookbook.md && echo 'print("right")  # right'; } | run_python

cd ../formulas
eval "$(script_of formulas.md)"
succeeds viewfold generate ops.lua -o .
cat >main.c <<'END'
#include <stdio.h>
#include "ops.h"
int main(void) {
  const float scores[2][2] = {{1e6f, 1e6f}, {3e30f, -3e30f}}, numbers[2][2] = {{0, 0}, {4, 6}};
  vf_tensor *x, *values, *y, *mean, *rstd, *odds, *mixed;
  if (vf_from_array(&x, VF_FLOAT32, VF_INTS(2, 2), scores) ||
      vf_from_array(&values, VF_FLOAT32, VF_INTS(2, 2), numbers) ||
      nn_layer_norm(&y, &mean, &rstd, x, VF_AXES(1), NULL, NULL, 1e-5) ||
      nn_capped_softmax(&odds, x, VF_AXES(1), 30) || nn_attention(&mixed, y, y, values))
    return 1;
  const float *normed = vf_data(y), *shares = vf_data(odds), *means = vf_data(mixed);
  printf("normed %.4f %.4f\n", normed[0], normed[2]);
  printf("shares %.4f %.4f\n", shares[0], shares[2]);
  printf("means %.4f %.4f\n", means[0], means[1]);
  vf_tensor *all[] = {x, values, y, mean, rstd, odds, mixed};
  for (int i = 0; i < 7; i++) vf_release(all[i]);
}
END
succeeds compile -I. -DVF_BASELINE_ONLY main.c ops.c -lm
succeeds ./a.out
said 'normed 0.0000 1.0000'
said 'shares 0.5000 1.0000'
said 'means 2.0000 3.0000'

cd ../kernels
eval "$(script_of kernels.md)"
succeeds viewfold generate ops.lua -o .
succeeds compile -I. "$top_srcdir/tests/downstream/manual_kernels.c" ops.c kernels.c -lm
succeeds ./a.out
