#include "core/dtype.h"

#include <string.h>

#include "core/error.h"
#include "core/text.h"

VF_DTYPES_LINKAGE const vf_dtype_facts vf_dtypes[VF_DTYPE_LIMIT] = {
    [VF_BOOL] = {"bool", 1, VF_KIND_BOOL},          [VF_INT8] = {"int8", 1, VF_KIND_SIGNED},
    [VF_INT16] = {"int16", 2, VF_KIND_SIGNED},      [VF_INT32] = {"int32", 4, VF_KIND_SIGNED},
    [VF_INT64] = {"int64", 8, VF_KIND_SIGNED},      [VF_UINT8] = {"uint8", 1, VF_KIND_UNSIGNED},
    [VF_UINT16] = {"uint16", 2, VF_KIND_UNSIGNED},  [VF_UINT32] = {"uint32", 4, VF_KIND_UNSIGNED},
    [VF_UINT64] = {"uint64", 8, VF_KIND_UNSIGNED},  [VF_FLOAT16] = {"float16", 2, VF_KIND_FLOAT},
    [VF_BFLOAT16] = {"bfloat16", 2, VF_KIND_FLOAT}, [VF_FLOAT32] = {"float32", 4, VF_KIND_FLOAT},
    [VF_FLOAT64] = {"float64", 8, VF_KIND_FLOAT},
};

const char *vf_dtype_name(vf_dtype dtype) {
  return vf_is_dtype(dtype) ? vf_dtypes[dtype].name : NULL;
}

size_t vf_dtype_size(vf_dtype dtype) {
  return vf_is_dtype(dtype) ? (size_t)vf_item_bytes(dtype) : 0;
}

vf_status vf_check_dtype(vf_dtype dtype) {
  if (vf_is_dtype(dtype)) return VF_OK;
  return vf_error(VF_ERR_DTYPE, "dtype is %d, but must be one of VF_BOOL to VF_FLOAT64",
                  (int)dtype);
}

vf_status vf_parse_dtype(vf_dtype *dtype, const char *name) {
  VF_REQUIRE(dtype);
  VF_REQUIRE(name);
  vf_shown known;
  vf_text text = vf_text_in(known.text, sizeof known.text);
  for (vf_dtype candidate = VF_BOOL; candidate < VF_DTYPE_LIMIT; candidate++) {
    if (strcmp(name, vf_dtypes[candidate].name) == 0) {
      *dtype = candidate;
      return VF_OK;
    }
    vf_text_add(&text, "%s%s", text.length ? ", " : "", vf_dtypes[candidate].name);
  }
  return vf_error(VF_ERR_DTYPE, "dtype is \"%.64s\", but must be one of %s", name, known.text);
}

/* NumPy's "safe": every value survives, except that float64 is deemed to hold 64-bit integers. */
static bool holds(vf_dtype to, vf_dtype from) {
  if (from == to || from == VF_BOOL || to == VF_FLOAT64) return true;
  return vf_kind_of(to) >= vf_kind_of(from) && vf_item_bytes(to) > vf_item_bytes(from);
}

bool vf_can_cast(vf_dtype from, vf_dtype to, vf_casting casting) {
  if (!vf_is_dtype(from) || !vf_is_dtype(to)) return false;
  switch (casting) {
  case VF_CAST_NO:
  case VF_CAST_EQUIV: return from == to; /* every tensor has the machine's byte order */
  case VF_CAST_SAFE: return holds(to, from);
  case VF_CAST_SAME_KIND: return vf_kind_of(to) >= vf_kind_of(from);
  case VF_CAST_UNSAFE: return true;
  }
  return false;
}

vf_dtype vf_promote_dtypes(vf_dtype a, vf_dtype b) {
  if (!vf_is_dtype(a)) return vf_is_dtype(b) ? b : VF_AUTO;
  if (!vf_is_dtype(b) || a == b) return a;
  if (vf_is_float(a) != vf_is_float(b)) return vf_is_float(a) ? a : b;
  if (holds(a, b)) return a;
  if (holds(b, a)) return b;
  if (vf_is_float(a)) return VF_FLOAT32;
  for (vf_dtype wider = VF_INT16; wider <= VF_INT64; wider++)
    if (holds(wider, a) && holds(wider, b)) return wider;
  return VF_FLOAT64;
}
