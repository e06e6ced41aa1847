/* Where a stream's lane lies, and the loads and stores at a position in it. */

typedef struct {
  const VF_GLOBAL vf_work *work;
  VF_GLOBAL char *data; /* the lane's first element */
  int stream, dtype;
} vf_port;

/* A stream's offset in bytes at the iteration `index` of a nest of `count` loops. */
VF_OUT_OF_LINE int64_t vf_seek(const VF_GLOBAL vf_work_loop *loops, int count, int stream,
                               int64_t index) {
  int64_t offset = 0;
  for (int i = count - 1; i > 0; index /= loops[i--].size)
    offset += index % loops[i].size * loops[i].strides[stream];
  return offset + index * loops[0].strides[stream];
}

VF_INLINE vf_port vf_find_port(const vf_item *item, int stream, VF_GLOBAL char *buffer) {
  const VF_GLOBAL vf_work *work = item->work;
  const VF_GLOBAL vf_work_stream *own = &work->streams[stream];
  vf_port port = {work, (VF_GLOBAL char *)&own->number, stream, (int)own->dtype};
  if (own->offset >= 0)
    port.data =
        buffer + own->offset + vf_seek(work->loops, (int)work->lane_loops, stream, item->lane);
  return port;
}

VF_INLINE VF_GLOBAL char *vf_address(vf_port port, int64_t position) {
  const VF_GLOBAL vf_work_loop *loops = port.work->loops + port.work->lane_loops;
  const int count = (int)port.work->step_loops;
  return port.data + (count == 1 ? position * loops->strides[port.stream]
                                 : vf_seek(loops, count, port.stream, position));
}

/* A kernel of integers is never given floats: the library converts those before the launch. */
VF_OUT_OF_LINE vf_number vf_read_number(const VF_GLOBAL char *data, int dtype) {
  if (VF_IS_FLOAT && vf_is_float(dtype)) return (vf_number)vf_read_real(data, dtype);
  const int64_t x = vf_read_integer(data, dtype);
  return dtype == VF_UINT64 ? (vf_number)(uint64_t)x : (vf_number)x;
}

VF_INLINE vf_vec vf_load_vec(vf_port port, int64_t position) {
  const VF_GLOBAL char *data = vf_address(port, position);
  const int dtype = port.dtype;
  const vf_number x = dtype == VF_NUMBER ? VF_AS(vf_number, data) : vf_read_number(data, dtype);
#if VF_NUMBER == VF_UINT64
  if (port.work->compares_keys) return vf_order_key(x, dtype >= VF_INT8 && dtype <= VF_INT64);
#endif
  return vf_vec_of(x);
}

VF_INLINE vf_ivec vf_load_ivec(vf_port port, int64_t position) {
  return (vf_ivec)vf_read_integer(vf_address(port, position), port.dtype);
}

VF_INLINE vf_mask vf_load_mask(vf_port port, int64_t position) {
  return VF_AS(uint8_t, vf_address(port, position)) != 0;
}

VF_INLINE void vf_store_vec(vf_port port, int64_t position, vf_vec value) {
  const vf_number x = vf_number_of(value);
  const int dtype = port.dtype;
  if (dtype == VF_AUTO) return;
  VF_GLOBAL char *data = vf_address(port, position);
  if (dtype == VF_NUMBER)
    VF_AS(vf_number, data) = x;
  else if (VF_IS_FLOAT)
    vf_write_real(data, dtype, (double)x);
  else
    vf_write_integer(data, dtype, (int64_t)x, VF_NUMBER == VF_UINT64);
}

VF_INLINE void vf_store_ivec(vf_port port, int64_t position, vf_ivec x) {
  vf_write_integer(vf_address(port, position), port.dtype, x, false);
}
