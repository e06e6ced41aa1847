#!/bin/sh
# Skeletons compile without a warning, and fail with a clear message until they are filled in.
every_isa=yes
# shellcheck source=tests/downstream/installed.sh
. "${top_srcdir:?}/tests/downstream/installed.sh"
skip_without pkg-config
install_into moved

cp "$top_srcdir/tests/downstream/skeletons.lua" sk.lua
succeeds viewfold generate sk.lua -o .
succeeds viewfold scaffold sk.lua -o src
viewfold scaffold sk.lua >printed.c
grep -q 'VF_FN(mix)' printed.c || fail "the headers are not printed"

cat >main.c <<'END'
#include <stdio.h>
#include "sk.h"
static void show(vf_status status) {
  printf("%s %s\n", vf_status_name(status), status ? vf_last_error() : "");
}
int main(void) {
  vf_tensor *x, *i, *label, *made[12] = {0}, **y = made;
  vf_tensor_list list;
  if (vf_zeros(&x, VF_FLOAT32, VF_INTS(3)) || vf_zeros(&i, VF_INT32, VF_INTS(3))) return 1;
  if (vf_zeros(&label, VF_INT64, VF_NO_INTS)) return 1;
  show(sk_beside(y, x, VF_AXIS(0), false, NULL, x, label, VF_FLOATS(0.5)));
  show(sk_shared(y, x, VF_ALL_AXES, false, x));
  show(sk_widened(y, i, VF_ALL_AXES, false, i));
  show(sk_lane(y, y + 1, x, VF_ALL_AXES, false, 0.1, "low", VF_INTS(1)));
  show(sk_kept(y, x, VF_ALL_AXES));
  show(sk_whole(y, x, VF_ALL_AXES, false, NULL));
  show(sk_shaped(y, x));
  show(sk_plain(y, x));
  show(sk_pieces(&list, x, VF_AXIS(0)));
  show(sk_most(y + 2, y + 3, x, VF_ALL_AXES, false, x, x));
  show(sk_least(y + 4, y + 5, x, VF_ALL_AXES, false, x, x));
  show(sk_running(y + 6, x, VF_AXIS(0)));
  show(sk_scaled(y + 7, x, VF_AXIS(0)));
  show(sk_mix(y + 8, x, x));
  show(sk_odd(y + 9, i));
  show(sk_both(y + 10, y + 11, x));
  vf_release(x), vf_release(i), vf_release(label);
  for (int k = 0; k < 12; k++) vf_release(made[k]);
  return 0;
}
END

succeeds compile -I. -Isrc main.c sk.c printed.c
succeeds ./a.out
for kernel in lane_float32 kept_float32 beside_float32 whole_kernel shaped_shape plain_geometry \
  pieces_count; do
  said "VF_ERR_UNSUPPORTED ${kernel%_*}: sk_$kernel is not written yet"
done
for op in shared widened; do said "VF_ERR_UNSUPPORTED $op: its kernel is not written yet"; done
for op in most least running scaled mix odd both; do
  said "VF_ERR_UNSUPPORTED $op: its kernel is not written yet: its header defines VF_UNWRITTEN"
done

# Without that line, the headers' functions fit the engine's loops.
for header in each running scaled folds/ends; do edit "src/$header.h" '/VF_UNWRITTEN/d'; done
succeeds compile -I. -Isrc main.c sk.c src/sk_kernels.c
succeeds ./a.out
test "$(grep -c '^VF_OK' output)" -eq 7 || fail "$(cat output)"

rm src/sk_kernels.c
refuses viewfold scaffold sk.lua -o src
said 'src/each.h: error: it exists already, so nothing was written'
test ! -e src/sk_kernels.c || fail "something was written"

succeeds viewfold scaffold sk.lua --ops kept,plain --name other
said '#include "other_kernels.h"'
test "$(grep -c '^vf_status' output)" -eq 2 || fail "$(cat output)"
succeeds viewfold scaffold sk.lua --ops running -o one
test "$(ls one)" = running.h || fail "it wrote $(ls one)"
succeeds viewfold scaffold sk.lua --ops formula
said 'There is no kernel to write'
refuses viewfold scaffold sk.lua --ops kep
said 'there is no op or view "kep"; did you mean "kept"?'
