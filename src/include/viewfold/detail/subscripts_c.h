/* The macros of <viewfold/dims.h>, spelled in C. Nothing else in this folder is public. */
#ifndef VIEWFOLD_DETAIL_SUBSCRIPTS_C_H
#define VIEWFOLD_DETAIL_SUBSCRIPTS_C_H

static inline vf_scalar vf_detail_same_scalar(vf_scalar scalar) { return scalar; }
static inline vf_subscript vf_detail_same_subscript(vf_subscript subscript) { return subscript; }

static inline vf_subscript vf_detail_subscript_unsigned(uint64_t integer) {
  return vf_subscript_integer(vf_detail_axis_unsigned(integer).position);
}

/* clang-format off */
#define VF_DETAIL_INTEGERS(narrow, wide)                                                     \
  signed char: narrow, short: narrow, int: narrow, long: narrow, long long: narrow,          \
  unsigned char: narrow, unsigned short: narrow, unsigned: narrow,                           \
  unsigned long: wide, unsigned long long: wide

#define VF_DETAIL_BOUND(x)                                                                   \
  _Generic((x), VF_DETAIL_INTEGERS(vf_scalar_int, vf_scalar_uint),                           \
      vf_scalar: vf_detail_same_scalar)(x)

#define VF_DETAIL_SUBSCRIPT(x)                                                               \
  _Generic((x), VF_DETAIL_INTEGERS(vf_subscript_integer, vf_detail_subscript_unsigned),      \
      vf_dim *: vf_subscript_dim, vf_dims: vf_subscript_group,                               \
      vf_dim_list *: vf_subscript_list, vf_tensor *: vf_subscript_tensor,                    \
      const vf_tensor *: vf_subscript_tensor, vf_subscript: vf_detail_same_subscript)(x)
/* clang-format on */

#define VF_DIMS(...) VF_DETAIL_LIST(vf_dims_of, vf_dim *const, __VA_ARGS__)
#define VF_SLICE(start, end, step) \
  vf_subscript_slice(VF_DETAIL_BOUND(start), VF_DETAIL_BOUND(end), step)
#define VF_AT(...)                                                                   \
  vf_subscripts_of((const vf_subscript[VF_DETAIL_COUNT(__VA_ARGS__)]){VF_DETAIL_MAP( \
                       VF_DETAIL_SUBSCRIPT, __VA_ARGS__)},                           \
                   VF_DETAIL_COUNT(__VA_ARGS__))

#endif
