#!/bin/sh
# Ops and views with brackets stand alone on a tensor type that always has four axes.
# shellcheck source=tests/downstream/common.sh
. "${top_srcdir:?}/tests/downstream/common.sh"

cat >padded.lua <<'END'
module { prefix = "nn", tensor = "struct rt_tensor", adapter = "adapter.h" }
op "outer" {
  doc = "Each element of self times each of other.",
  self = "tensor self[i]",
  params = { "tensor other[j]" },
  returns = { "result[i, j]" },
  dtypes = { "float32" },
  formula = "self * other",
  backward = true,
}
view "squares" {
  doc = "Cuts a matrix into squares of two by two.",
  self = "tensor self[(y, p), (x, q)]",
  axes = { p = 2, q = 2 },
  returns = { "result[y, x, p, q]" },
  formula = "self",
}
END
cat >main.c <<'END'
#include <stdio.h>

#include "padded.h"

#define CHECK(condition) \
  if (!(condition)) return fprintf(stderr, "%s fails: %s\n", #condition, context.message), 1

int main(void) {
  static char scratch[1 << 16];
  float a[2] = {1, 2}, b[4] = {1, 2, 3, 4}, y[8] = {0}, of_a[2], of_b[4];
  struct rt_tensor self = rt_matrix(RT_F32, 2, 1, a), other = rt_matrix(RT_F32, 4, 1, b), made;
  struct rt_tensor grad_self = rt_matrix(RT_F32, 2, 1, of_a), grad_other = rt_matrix(RT_F32, 4, 1, of_b);
  nn_context context = {0};
  CHECK(nn_outer_shape(&context, &made, &self, &other) == NN_OK && made.ne[0] == 4 && made.ne[1] == 2);
  made.data = y;
  CHECK(nn_outer(&context, &made, &self, &other) == NN_ERR_NOMEM && context.scratch_wanted > 0);
  context = (nn_context){.scratch = scratch, .scratch_bytes = sizeof scratch};
  CHECK(nn_outer(&context, &made, &self, &other) == NN_OK && y[3] == 4 && y[7] == 8);
  CHECK(nn_outer_backward(&context, &grad_self, &grad_other, &self, &made, &other) == NN_OK);
  CHECK(of_a[1] == 60 && of_b[3] == 20);

  struct rt_tensor view;
  CHECK(nn_squares(&context, &view, &made) == NN_OK && view.ne[2] == 2 && view.nb[2] == 8);

  /* Each part takes its own rows. */
  float rows[2][2] = {{1, 2}, {3, 4}}, products[2][8] = {{0}};
  self = rt_matrix(RT_F32, 2, 2, rows);
  CHECK(nn_outer_shape(&context, &made, &self, &other) == NN_OK && made.ne[2] == 2);
  made.data = products;
  context.parts = 2;
  context.part = 1;
  CHECK(nn_outer(&context, &made, &self, &other) == NN_OK);
  CHECK(products[0][7] == 0 && products[1][7] == 16);
  return 0;
}
END
succeeds "${top_builddir:?}/bin/viewfold" generate padded.lua --target standalone -o .
succeeds cc -std=c11 -Wall -Wextra -Wpedantic -Werror -DVF_BASELINE_ONLY \
  -I"$top_srcdir/tests/standalone/runtime" main.c padded.c -o main -lm
succeeds ./main
