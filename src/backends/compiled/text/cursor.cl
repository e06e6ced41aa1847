/* Where a work item is, and the loads and stores that an op's functions make there. */

typedef struct {
  const VF_GLOBAL vf_work *work;
  VF_GLOBAL char *data[VF_STREAM_COUNT]; /* each stream's first element in the lane */
  int64_t position;                      /* in the lane */
  bool writes;                           /* false where another work item gives the same result */
} vf_cursor;

/* A stream's offset in bytes at the iteration `index` of a nest of `count` loops. */
VF_OUT_OF_LINE int64_t vf_seek(const VF_GLOBAL vf_work_loop *loops, int count, int stream,
                               int64_t index) {
  int64_t offset = 0;
  for (int i = count - 1; i > 0; index /= loops[i--].size)
    offset += index % loops[i].size * loops[i].strides[stream];
  return offset + index * loops[0].strides[stream];
}

VF_INLINE VF_GLOBAL char *vf_find_lane(const VF_GLOBAL vf_work *work, int stream,
                                       VF_GLOBAL char *buffer, int64_t lane) {
  const VF_GLOBAL vf_work_stream *own = &work->streams[stream];
  if (own->offset < 0) return (VF_GLOBAL char *)&own->number;
  return buffer + own->offset + vf_seek(work->loops, (int)work->lane_loops, stream, lane);
}

VF_INLINE VF_GLOBAL char *vf_address(const vf_cursor *at, int stream) {
  const VF_GLOBAL vf_work_loop *loops = at->work->loops + at->work->lane_loops;
  const int count = (int)at->work->step_loops;
  return at->data[stream] + (count == 1 ? at->position * loops->strides[stream]
                                        : vf_seek(loops, count, stream, at->position));
}

VF_INLINE int vf_dtype_at(const vf_cursor *at, int stream) {
  return (int)at->work->streams[stream].dtype;
}

/* A kernel of integers is never given floats: the library converts those before the launch. */
VF_OUT_OF_LINE vf_number vf_read_number(const VF_GLOBAL char *data, int dtype) {
  if (VF_IS_FLOAT && vf_is_float(dtype)) return (vf_number)vf_read_real(data, dtype);
  const int64_t x = vf_read_integer(data, dtype);
  return dtype == VF_UINT64 ? (vf_number)(uint64_t)x : (vf_number)x;
}

VF_INLINE vf_vec vf_load_vec(const vf_cursor *at, int stream) {
  const VF_GLOBAL char *data = vf_address(at, stream);
  const int dtype = vf_dtype_at(at, stream);
  const vf_number x = dtype == VF_NUMBER ? VF_AS(vf_number, data) : vf_read_number(data, dtype);
#if VF_NUMBER == VF_UINT64
  if (at->work->compares_keys) return vf_order_key(x, dtype >= VF_INT8 && dtype <= VF_INT64);
#endif
  return vf_vec_of(x);
}

VF_INLINE vf_ivec vf_load_ivec(const vf_cursor *at, int stream) {
  return (vf_ivec)vf_read_integer(vf_address(at, stream), vf_dtype_at(at, stream));
}

VF_INLINE vf_mask vf_load_mask(const vf_cursor *at, int stream) {
  return VF_AS(uint8_t, vf_address(at, stream)) != 0;
}

VF_INLINE void vf_store_vec(const vf_cursor *at, int stream, vf_vec value) {
  const vf_number x = vf_number_of(value);
  const int dtype = vf_dtype_at(at, stream);
  if (!at->writes || dtype == VF_AUTO) return;
  VF_GLOBAL char *data = vf_address(at, stream);
  if (dtype == VF_NUMBER)
    VF_AS(vf_number, data) = x;
  else if (VF_IS_FLOAT)
    vf_write_real(data, dtype, (double)x);
  else
    vf_write_integer(data, dtype, (int64_t)x, VF_NUMBER == VF_UINT64);
}

VF_INLINE void vf_store_ivec(const vf_cursor *at, int stream, vf_ivec x) {
  if (at->writes) vf_write_integer(vf_address(at, stream), vf_dtype_at(at, stream), x, false);
}
