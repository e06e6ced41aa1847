#!/bin/sh
# Follows the tutorial in an empty folder, and builds the modules of the pages on plain C,
# formulas, named axes and kernels.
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
    fence && /^```/ { print (fence == "```sh" ? "} >\"$work/output\"" : "END"); fence = ""; next }
    fence { print; next }
    NF { before = $0 }
  ' "$top_srcdir/docs/$1"
}

expect() {
  while read -r line; do said "$line"; done
}

run_python() {
  cat >example.py
  if [ -d "${top_builddir:?}/python" ] && "${PYTHON:?}" -c 'import numpy' 2>/dev/null; then
    succeeds env PYTHONPATH="$top_builddir/python" "$PYTHON" -B example.py
    test "$(cat "$work/output")" = "$(sed -n '$s/.*# //p' example.py)" || fail "$(cat "$work/output")"
  fi
}

mkdir tutorial plain formulas axes kernels
(cd tutorial && eval "$(script_of tutorial.md)")
test -x tutorial/audio/build/main || fail "the tutorial built nothing"
(cd plain && eval "$(script_of plain.md)")
plain/main || fail "the plain kernel is wrong"

cd formulas
eval "$(script_of formulas.md)"
cat >main.c <<'END'
#include <math.h>
#include <stdio.h>
#include "ops.h"
int main(void) {
  const float scores[3][2] = {{1e6f, 1e6f}, {0, 0}, {3e30f, -3e30f}};
  const int64_t labels[] = {1, 2, -1};
  vf_tensor *x, *target, *loss, *bytes, *scale, *y, *mean, *rstd;
  if (vf_from_array(&x, VF_FLOAT32, VF_INTS(3, 2), scores) ||
      vf_from_array(&target, VF_INT64, VF_INTS(3), labels) ||
      nn_cross_entropy(&loss, x, VF_AXES(1), false, target) ||
      nn_quantize(&bytes, &scale, x, VF_AXES(1)) ||
      nn_layer_norm(&y, &mean, &rstd, x, VF_AXES(1), NULL, NULL, 1e-5))
    return 1;
  const float *losses = vf_data(loss), *normed = vf_data(y);
  const int8_t *values = vf_data(bytes);
  printf("losses %.4f %d %d\n", losses[0], !!isnan(losses[1]), !!isnan(losses[2]));
  printf("bytes %d %d %d\n", values[0], values[2], values[5]);
  printf("normed %.4f %.4f\n", normed[0], normed[4]);
  vf_tensor *all[] = {x, target, loss, bytes, scale, y, mean, rstd};
  for (int i = 0; i < 8; i++) vf_release(all[i]);
}
END
succeeds compile -I. -DVF_BASELINE_ONLY main.c ops.c -lm
succeeds ./a.out
said 'losses 0.6931 1 1'
said 'bytes 127 0 -127'
said 'normed 0.0000 1.0000'

cd ../axes
eval "$(script_of axes.md)"
succeeds viewfold generate ops.lua -o .
cat >main.c <<'END'
#include <stdio.h>
#include "ops.h"
int main(void) {
  const float samples[] = {1, 3, 8, 4};
  const int64_t labels[] = {1, 0, 1, 7};
  vf_tensor *x, *ids, *pooled, *means, *ranges, *frames, *rate, *left;
  if (vf_from_array(&x, VF_FLOAT32, VF_INTS(4), samples) ||
      vf_from_array(&ids, VF_INT64, VF_INTS(4), labels) || nn_pool(&pooled, x, 2) ||
      nn_group_mean(&means, x, ids, 2) || nn_moving_range(&ranges, x, 3, VF_AXIS(0)) ||
      nn_frames(&frames, x, 2, 1) || vf_from_array(&rate, VF_FLOAT32, VF_INTS(2), samples) ||
      nn_decay(&left, frames, rate))
    return 1;
  vf_tensor *all[] = {pooled, means, ranges, left, frames, rate, ids, x};
  for (int i = 0; i < 4; i++) vf_print(all[i], stdout);
  for (int i = 0; i < 8; i++) vf_release(all[i]);
}
END
succeeds compile -I. -DVF_BASELINE_ONLY main.c ops.c -lm
succeeds ./a.out
said '[2.0, 6.0]'
said '[3.0, 4.5]'
said '[0.0, 2.0, 7.0, 5.0]'
said '[12.0, 55.0]'

cd ../kernels
eval "$(script_of kernels.md)"
succeeds viewfold generate ops.lua -o .
succeeds compile -I. "$top_srcdir/tests/downstream/manual_kernels.c" ops.c kernels.c -lm
succeeds ./a.out
