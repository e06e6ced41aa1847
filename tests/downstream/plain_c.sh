#!/bin/sh
# Modules from a compiler without vectors or target attributes work with a library that has them.
# shellcheck source=tests/downstream/installed.sh
. "${top_srcdir:?}/tests/downstream/installed.sh"
skip_without tcc pkg-config
case $CFLAGS in
*-fsanitize=*) echo 'SKIP: tcc cannot link a sanitizer' && exit 77 ;;
esac
install_into prefix
CC=tcc CFLAGS=-Wall LDFLAGS=

# Every kind of handwritten kernel.
old=$top_srcdir/tests/downstream/release_1_0
succeeds viewfold generate "$old/ops.lua" -o . -T "$old/own"
succeeds compile -I. -I"$old" "$old/main.c" "$old/kernels.c" ops.c
./a.out >answers.txt
diff "$old/answers.txt" answers.txt

cat >formulas.lua <<'END'
module { prefix = "f" }
op "soft" {
  doc = "A softmax.",
  reduce = false,
  dtypes = { "float32", "float64" },
  formula = "e = exp(self - amax(self)); result = e / sum(e)",
  backward = true,
}
END
cat >main.c <<'END'
#include <math.h>
#include "formulas.h"
int main(void) {
  const float ramp[] = {0, 1, 2, 3, 5, 7}, first[] = {1, 0, 0, 0, 0, 0};
  vf_tensor *x, *grad, *ours, *stock, *slopes;
  if (vf_from_array(&x, VF_FLOAT32, VF_INTS(2, 3), ramp) ||
      vf_from_array(&grad, VF_FLOAT32, VF_INTS(2, 3), first) || f_soft(&ours, x, VF_AXES(1)) ||
      vf_softmax(&stock, x, VF_AXIS(1), VF_AUTO) || f_soft_backward(&slopes, x, grad, VF_AXES(1)))
    return 2;
  const float *y = vf_data(ours), *expected = vf_data(stock), *slope = vf_data(slopes);
  for (int i = 0; i < 6; i++)
    if (!(fabs(y[i] - expected[i]) < 1e-6)) return 1;
  return !(fabs(slope[0] - y[0] * (1 - y[0])) < 1e-6);
}
END
succeeds viewfold generate formulas.lua -o .
succeeds compile -I. main.c formulas.c
succeeds ./a.out
