/* Copies, casts and fills, as an op without passes from stream 0 to stream 1. Between equal dtypes
 * every bit is kept, also of a float64 that the device cannot compute with. */

typedef struct {
  int64_t seen;
} vf_context, vf_lane;

VF_INLINE vf_context vf_make_context(int64_t n, const VF_GLOBAL vf_value *args) {
  const vf_context c = {0};
  return c;
}

/* An integer dtype of the same size. */
VF_INLINE int vf_bits_dtype(int dtype) {
  if (!vf_is_float(dtype)) return dtype == VF_BOOL ? VF_UINT8 : dtype;
  return dtype == VF_FLOAT64 ? VF_INT64 : dtype == VF_FLOAT32 ? VF_INT32 : VF_INT16;
}

VF_INLINE void vf_emit(const vf_lane *lane, const vf_cursor *at, vf_context c) {
  int from = vf_dtype_at(at, 0), to = vf_dtype_at(at, 1);
  if (from == to) from = to = vf_bits_dtype(to);
  if (vf_is_float(from))
    vf_write_real(at->data[1], to, vf_read_real(at->data[0], from));
  else
    vf_write_integer(at->data[1], to, vf_read_integer(at->data[0], from), from == VF_UINT64);
}
