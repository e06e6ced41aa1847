/* Calls what import_spec.lua imports from stock_schemas.yaml, and prints each result's dtype and
 * sizes, or the error. The kernels are not written, so ops are called on the back end `meta`. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <viewfold/backend.h>

#include "ops.h"

static void check(vf_status status) {
  if (status == VF_OK) return;
  (void)fprintf(stderr, "%s\n", vf_last_error());
  exit(EXIT_FAILURE);
}

static void print_outline(const vf_tensor *tensor) {
  printf("%s", vf_dtype_name(vf_dtype_of(tensor)));
  for (int axis = 0; axis < vf_rank(tensor); axis++) printf(" %" PRId64, vf_size(tensor, axis));
  printf("\n");
}

static void show(vf_status status, vf_tensor **result) {
  if (status != VF_OK) {
    puts(vf_last_error());
  } else {
    print_outline(*result);
    vf_release(*result);
  }
}

static vf_tensor *zeros(const char *place, vf_dtype dtype, vf_ints sizes) {
  vf_backend *backend;
  vf_tensor *on_host, *placed;
  check(vf_find_backend(&backend, place));
  check(vf_zeros(&on_host, dtype, sizes));
  check(vf_to_backend(&placed, on_host, backend));
  vf_release(on_host);
  return placed;
}

static void call_views(void) {
  vf_tensor *x = zeros("host", VF_INT32, VF_INTS(2, 3)), *result, *turned;
  show(aten_swapaxes(&result, x, VF_AXIS(0), VF_AXIS(-1)), &result);
  show(aten_swapaxes(&result, x, VF_AXIS(0), VF_AXIS(2)), &result);
  show(aten_expand(&result, x, VF_INTS(4, -1, 3), true), &result);
  check(aten_swapaxes(&turned, x, VF_AXIS(0), VF_AXIS(1)));
  show(aten_reshape(&result, turned, VF_INTS(-1)), &result);
  vf_tensor_list pieces;
  check(aten_split_sizes(&pieces, x, VF_INTS(2, 1), VF_AXIS(1)));
  for (int64_t i = 0; i < pieces.count; i++) print_outline(pieces.items[i]);
  vf_tensor_list_release(&pieces);
  vf_release(turned);
  vf_release(x);
}

static void call_certain_ops(void) {
  vf_tensor *x = zeros("meta", VF_INT32, VF_INTS(2, 3)), *result, *values;
  vf_tensor *index = zeros("meta", VF_INT64, VF_INTS(1, 2));
  vf_tensor *row = zeros("meta", VF_INT64, VF_INTS(3));
  show(aten_argmax(&result, x, VF_AXIS(1), false), &result);
  show(aten_count_nonzero(&result, x, VF_AXIS(1)), &result);
  show(aten_sum_dim_IntList(&result, x, VF_AXES(0), false), &result);
  show(aten_linalg_vecdot(&result, row, x, VF_AXIS(-1)), &result);
  check(aten_topk(&values, &result, x, 2, VF_AXIS(1)));
  show(VF_OK, &result);
  show(aten_gather(&result, x, VF_AXIS(1), index, true), &result);
  show(aten_gather(&result, x, VF_AXIS(1), row, true), &result);
  vf_tensor *const all[] = {x, index, row, values};
  for (size_t i = 0; i < sizeof all / sizeof all[0]; i++) vf_release(all[i]);
}

static void call_guessed_op(void) {
  vf_tensor *x = zeros("host", VF_FLOAT32, VF_INTS(2, 3)), *result;
  vf_tensor *out = zeros("host", VF_FLOAT32, VF_INTS(2, 3));
  vf_tensor *meta = zeros("meta", VF_FLOAT32, VF_INTS(2, 3));
  show(aten_halve(&result, x, VF_AXIS(1)), &result);
  if (aten_halve_out(out, x, VF_AXIS(1)) == VF_ERR_UNSUPPORTED) puts(vf_last_error());
  if (aten_halve_(x, VF_AXIS(1)) == VF_ERR_UNSUPPORTED) puts(vf_last_error());
  show(aten_halve(&result, meta, VF_AXIS(1)), &result);
  vf_release(meta);
  vf_release(out);
  vf_release(x);
}

int main(void) {
  call_views();
  call_certain_ops();
  call_guessed_op();
  return 0;
}
