/* Where a stream's lane lies, and the loads and stores at a position in it. */

typedef struct {
  const VF_GLOBAL vf_work *work;
  VF_GLOBAL char *data; /* the lane's first element */
  int stream, dtype;
} vf_port;

/* A stream's offset at the iteration `index` of a nest of `count` loops. */
VF_OUT_OF_LINE int64_t vf_seek(const VF_GLOBAL vf_work_loop *loops, int count, int stream,
                               int64_t index) {
  int64_t offset = 0;
  for (int i = count - 1; i > 0; index /= loops[i--].size)
    offset += index % loops[i].size * loops[i].strides[stream];
  return offset + index * loops[0].strides[stream];
}

VF_INLINE int64_t vf_offset_in(const VF_GLOBAL vf_work *work, int nest, int stream, int64_t index) {
  if (VF_IS_SPECIAL) return index * work->loops[nest].strides[stream];
  const VF_GLOBAL vf_work_loop *loops = work->loops + work->nests[nest];
  const int count = (int)(work->nests[nest + 1] - work->nests[nest]);
  return count == 1 ? index * loops->strides[stream] : vf_seek(loops, count, stream, index);
}

VF_INLINE int64_t vf_offset_of(const VF_GLOBAL vf_work *work, int stream, int64_t lane,
                               int64_t repeat) {
  const int64_t offset = vf_offset_in(work, VF_LANE_NEST, stream, lane);
  return repeat == 0 ? offset : offset + vf_offset_in(work, VF_REPEAT_NEST, stream, repeat);
}

/* A special program knows each stream's dtype, whether it is a number, and whether its elements are
 * adjacent along a lane. */
#define VF_SPECIAL_DTYPE(stream) ((int)(VF_DTYPES >> 4 * (stream)&15))
#define VF_HAS_BIT(set, stream) (VF_IS_SPECIAL && ((set) >> (stream)&1))

VF_INLINE vf_port vf_find_port(const VF_GLOBAL vf_work *work, int stream, VF_GLOBAL char *buffer,
                               int64_t lane, int64_t repeat) {
  const VF_GLOBAL vf_work_stream *own = &work->streams[stream];
  const int dtype = VF_IS_SPECIAL ? VF_SPECIAL_DTYPE(stream) : (int)own->dtype;
  vf_port port = {work, (VF_GLOBAL char *)&own->number, stream, dtype};
  if (VF_IS_SPECIAL ? !VF_HAS_BIT(VF_CONSTANTS, stream) : own->offset >= 0)
    port.data = buffer + own->offset + vf_offset_of(work, stream, lane, repeat);
  return port;
}

/* With brackets, a position is an offset in elements. */
VF_INLINE VF_GLOBAL char *vf_address(vf_port port, int64_t position) {
  if (VF_HAS_BIT(VF_ADJACENT, port.stream)) return port.data + position * vf_bytes_of(port.dtype);
  return port.data + vf_offset_in(port.work, VF_STEP_NEST, port.stream, position);
}

/* A kernel of integers is never given floats: the library converts those before the launch. */
VF_BY_DTYPE vf_number vf_read_number(const VF_GLOBAL char *data, int dtype) {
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

VF_INLINE int64_t vf_load_int(vf_port port, int64_t position) {
  return vf_read_integer(vf_address(port, position), port.dtype);
}

VF_INLINE void vf_store_vec(vf_port port, int64_t position, vf_vec value) {
  const vf_number x = vf_number_of(value);
  const int dtype = port.dtype;
  if (dtype == VF_AUTO) return;
  VF_GLOBAL char *data = vf_address(port, position);
  if (dtype == VF_NUMBER)
    VF_AS(vf_number, data) = x;
  else if (VF_NUMBER == VF_FLOAT32 && (dtype == VF_FLOAT16 || dtype == VF_BFLOAT16))
    vf_write_half(data, dtype, (float)x);
  else if (VF_IS_FLOAT)
    vf_write_real(data, dtype, (double)x);
  else
    vf_write_integer(data, dtype, (int64_t)x, VF_NUMBER == VF_UINT64);
}

VF_INLINE void vf_store_int(vf_port port, int64_t position, int64_t x) {
  if (port.dtype != VF_AUTO) vf_write_integer(vf_address(port, position), port.dtype, x, false);
}
#define vf_store_ivec vf_store_int
