/* The constructors of subscripts. */
#include <viewfold/dims.h>

extern inline vf_subscripts vf_subscripts_of(const vf_subscript *items, int64_t count);

vf_subscript vf_subscript_integer(int64_t integer) {
  return (vf_subscript){.kind = VF_SUBSCRIPT_INTEGER, .integer = integer};
}

vf_subscript vf_subscript_slice(vf_scalar start, vf_scalar end, int64_t step) {
  return (vf_subscript){.kind = VF_SUBSCRIPT_SLICE, .slice = {start, end, step}};
}

vf_subscript vf_subscript_ellipsis(void) { return (vf_subscript){.kind = VF_SUBSCRIPT_ELLIPSIS}; }

vf_subscript vf_subscript_insert(void) { return (vf_subscript){.kind = VF_SUBSCRIPT_INSERT}; }

vf_subscript vf_subscript_dim(vf_dim *dim) {
  return (vf_subscript){.kind = VF_SUBSCRIPT_DIM, .dim = dim};
}

vf_subscript vf_subscript_group(vf_dims group) {
  return (vf_subscript){.kind = VF_SUBSCRIPT_GROUP, .group = group};
}

vf_subscript vf_subscript_list(vf_dim_list *list) {
  return (vf_subscript){.kind = VF_SUBSCRIPT_LIST, .list = list};
}

vf_subscript vf_subscript_tensor(const vf_tensor *tensor) {
  return (vf_subscript){.kind = VF_SUBSCRIPT_TENSOR, .tensor = tensor};
}
