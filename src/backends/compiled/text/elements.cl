/* Reading and writing an element whose dtype may be known only when the kernel runs, so that one
 * program serves them all. The conversions are those of vf_cast. */

#define VF_AS(type, data) (*(VF_GLOBAL type *)(data))

/* In a special program the dtype is a constant, and so these come down to one conversion. */
#if VF_IS_SPECIAL
#define VF_BY_DTYPE VF_INLINE
#else
#define VF_BY_DTYPE VF_OUT_OF_LINE
#endif

VF_INLINE bool vf_is_float(int dtype) { return dtype >= VF_FLOAT16; }

VF_INLINE int vf_bytes_of(int dtype) {
  if (vf_is_float(dtype)) return dtype == VF_FLOAT64 ? 8 : dtype == VF_FLOAT32 ? 4 : 2;
  return dtype == VF_BOOL ? 1 : 1 << (dtype - VF_INT8) % 4;
}

/* A uint64 keeps its bits. */
VF_BY_DTYPE int64_t vf_read_integer(const VF_GLOBAL char *data, int dtype) {
  switch (dtype) {
  case VF_BOOL: return VF_AS(uint8_t, data) != 0;
  case VF_INT8: return VF_AS(int8_t, data);
  case VF_INT16: return VF_AS(int16_t, data);
  case VF_INT32: return VF_AS(int32_t, data);
  case VF_UINT8: return VF_AS(uint8_t, data);
  case VF_UINT16: return VF_AS(uint16_t, data);
  case VF_UINT32: return VF_AS(uint32_t, data);
  default: return VF_AS(int64_t, data);
  }
}

VF_INLINE double vf_read_real(const VF_GLOBAL char *data, int dtype) {
  switch (dtype) {
  case VF_FLOAT16: return vf_widen_float16(VF_AS(uint16_t, data));
  case VF_BFLOAT16: return vf_widen_bfloat16(VF_AS(uint16_t, data));
  case VF_FLOAT32: return VF_AS(float, data);
  default: return VF_AS(double, data);
  }
}

/* Into an integer dtype, which wraps, or into bool. */
VF_INLINE void vf_write_bits(VF_GLOBAL char *data, int dtype, int64_t x) {
  switch (dtype) {
  case VF_BOOL: VF_AS(uint8_t, data) = x != 0; break;
  case VF_INT8:
  case VF_UINT8: VF_AS(uint8_t, data) = (uint8_t)x; break;
  case VF_INT16:
  case VF_UINT16: VF_AS(uint16_t, data) = (uint16_t)x; break;
  case VF_INT32:
  case VF_UINT32: VF_AS(uint32_t, data) = (uint32_t)x; break;
  default: VF_AS(int64_t, data) = x;
  }
}

VF_INLINE void vf_write_half(VF_GLOBAL char *data, int dtype, float x) {
  VF_AS(uint16_t, data) = dtype == VF_FLOAT16 ? vf_narrow_float16(x) : vf_narrow_bfloat16(x);
}

/* As vf_round_to_odd, for a device that may have no float64 to go through. */
VF_INLINE float vf_integer_to_odd(int64_t x, bool is_uint64) {
  const bool negative = x < 0 && !is_uint64;
  const uint64_t magnitude = negative ? 0 - (uint64_t)x : (uint64_t)x;
  const float nearest = (float)magnitude;
  const bool beyond = nearest >= 0x1p64F || (uint64_t)nearest > magnitude;
  const bool inexact = beyond || (uint64_t)nearest < magnitude;
  const float odd = vf_float_of((vf_bits_of(nearest) - beyond) | inexact);
  return negative ? -odd : odd;
}

VF_BY_DTYPE void vf_write_integer(VF_GLOBAL char *data, int dtype, int64_t x, bool is_uint64) {
  if (!vf_is_float(dtype))
    vf_write_bits(data, dtype, x);
  else if (dtype == VF_FLOAT64)
    VF_AS(double, data) = is_uint64 ? (double)(uint64_t)x : (double)x;
  else if (dtype == VF_FLOAT32)
    VF_AS(float, data) = is_uint64 ? (float)(uint64_t)x : (float)x;
  else
    vf_write_half(data, dtype, vf_integer_to_odd(x, is_uint64));
}

/* Truncates and saturates, and NaN gives 0. */
VF_INLINE int64_t vf_saturate(double x, int dtype) {
  const bool is_signed = dtype <= VF_INT64;
  const int bits = (8 << (dtype - (is_signed ? VF_INT8 : VF_UINT8))) - is_signed;
  const uint64_t highest = ~(uint64_t)0 >> (64 - bits);
  const double limit = 2 * (double)((uint64_t)1 << (bits - 1));
  if (x >= limit) return (int64_t)highest;
  if (x > 0) return (int64_t)(uint64_t)x;
  if (!is_signed || x != x) return 0;
  return x <= -limit ? (int64_t)~highest : (int64_t)x;
}

VF_BY_DTYPE void vf_write_real(VF_GLOBAL char *data, int dtype, double x) {
  if (!vf_is_float(dtype))
    vf_write_bits(data, dtype, dtype == VF_BOOL ? x != 0 : vf_saturate(x, dtype));
  else if (dtype == VF_FLOAT64)
    VF_AS(double, data) = x;
  else if (dtype == VF_FLOAT32)
    VF_AS(float, data) = (float)x;
  else
    vf_write_half(data, dtype, vf_round_to_odd(x));
}
