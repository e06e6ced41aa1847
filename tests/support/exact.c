#include "exact.h"

#include <float.h>

static vf_dtype widest(vf_dtype dtype) {
  return dtype >= VF_FLOAT16 ? VF_FLOAT64 : dtype == VF_UINT64 ? VF_UINT64 : VF_INT64;
}

uint64_t bits_of(number integer) {
  return integer < 0 ? (uint64_t)(int64_t)integer : (uint64_t)integer;
}

number *numbers_of(const vf_tensor *tensor) {
  const vf_dtype wide = widest(vf_dtype_of(tensor));
  vf_tensor *cast = NULL;
  assert_ok(vf_cast(&cast, tensor, wide));
  vf_tensor *dense = NULL, *local = copy_to_backend(cast, "host");
  assert_ok(vf_clone(&dense, local));
  number *items = calloc((size_t)vf_numel(dense) + 1, sizeof *items);
  const void *data = vf_data(dense);
  for (int64_t i = 0; i < vf_numel(dense); i++)
    items[i] = wide == VF_FLOAT64  ? (number)((const double *)data)[i]
               : wide == VF_UINT64 ? (number)((const uint64_t *)data)[i]
                                   : (number)((const int64_t *)data)[i];
  release_all(cast, local, dense);
  return items;
}

vf_tensor *tensor_of_numbers(vf_dtype dtype, vf_ints sizes, const number *items) {
  vf_tensor *wide = NULL, *result = NULL;
  assert_ok(vf_empty(&wide, widest(dtype), sizes));
  for (int64_t i = 0; i < vf_numel(wide); i++) {
    if (dtype >= VF_FLOAT16)
      ((double *)vf_data(wide))[i] = (double)items[i];
    else
      ((uint64_t *)vf_data(wide))[i] = bits_of(items[i]);
  }
  assert_ok(vf_cast(&result, wide, dtype));
  vf_release(wide);
  return result;
}

bool needs_twin(const vf_module *module, int index, vf_op_kind kind) {
  return module != &vf_gradients_module && vf_op_describe(module->ops[index])->kind == kind;
}

bool is_acceptable(number actual, number expected, number scale, vf_dtype dtype) {
  if (isnan(expected)) return isnan(actual);
  if (actual == expected || dtype < VF_FLOAT16 || scale == 0) return actual == expected;
  static const struct {
    number epsilon, largest, least;
  } formats[] = {[VF_FLOAT16] = {0x1p-11, 65504, 0x1p-24},
                 [VF_BFLOAT16] = {0x1p-8, 0x1.fep127, FLT_MIN},
                 [VF_FLOAT32] = {0x1p-24, FLT_MAX, FLT_MIN},
                 [VF_FLOAT64] = {0x1p-53, DBL_MAX, DBL_MIN}};
  if (isinf(expected)) return false;
  if (isinf(actual)) return expected * (actual > 0 ? 1 : -1) > formats[dtype].largest;
  const number arithmetic = 16 * scale * formats[dtype == VF_FLOAT64 ? dtype : VF_FLOAT32].epsilon;
  return fabsl(actual - expected) <=
         arithmetic + fabsl(expected) * formats[dtype].epsilon + formats[dtype].least;
}
