/* Copies, casts and fills, from stream 0 to stream 1, with a work item for each element. Between
 * equal dtypes every bit is kept, also of a float64 that the device cannot compute with. */

/* An integer dtype of the same size. */
VF_INLINE int vf_bits_dtype(int dtype) {
  if (!vf_is_float(dtype)) return dtype == VF_BOOL ? VF_UINT8 : dtype;
  return dtype == VF_FLOAT64 ? VF_INT64 : dtype == VF_FLOAT32 ? VF_INT32 : VF_INT16;
}

VF_KERNEL vf_run(VF_CALL, VF_BUFFER(0), VF_BUFFER(1)) {
  const int64_t row = VF_GLOBAL_ID;
  if (row >= work->rows) return;
  const vf_port source = vf_find_port(work, 0, vf_buffer0, row, 0);
  const vf_port target = vf_find_port(work, 1, vf_buffer1, row, 0);
  int from = source.dtype, to = target.dtype;
  if (from == to) from = to = vf_bits_dtype(to);
  if (vf_is_float(from))
    vf_write_real(target.data, to, vf_read_real(source.data, from));
  else
    vf_write_integer(target.data, to, vf_read_integer(source.data, from), from == VF_UINT64);
}
