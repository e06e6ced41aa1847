<|
What is particular to OpenCL C. ../devices/spelling.m4 says what a dialect defines.
|>
m4_define(<|vfm_dialect|>, opencl)
m4_define(<|vfm_global|>, <|__global |>)
m4_define(<|vfm_restrict|>, restrict)
m4_define(<|vfm_kernel_opening|>, __kernel)

m4_define(<|vfm_form_id|>, <|get_local_id(vfm_argument($1, 1))|>)
m4_define(<|vfm_form_size|>, <|get_local_size(vfm_argument($1, 1))|>)
m4_define(<|vfm_form_group|>, <|get_group_id(0)|>)
m4_define(<|vfm_form_groups|>, <|get_num_groups(0)|>)
m4_define(<|vfm_do_barrier|>, <|barrier(CLK_GLOBAL_MEM_FENCE);|>)
m4_define(<|vfm_shared_memory|>, __local)
m4_define(<|vfm_spell_unfused|>, <|vfm_spell_mul($1)|>)

<|
vfm_exchanging(SCOPE, NAME, TYPE)
|>
m4_define(<|vfm_exchanging|>,
<|$1($2, <|/* The value of the work item whose number differs in the bits of `distance`. The whole group must
 * ask. */
VF_INLINE $3 vfm_($2)(__local int64_t *shared, $3 x, int distance) {
  const int id = get_local_id(1) * get_local_size(0) + get_local_id(0);
  ((__local $3 *)shared)[id] = x;
  barrier(CLK_LOCAL_MEM_FENCE);
  x = ((__local $3 *)shared)[id ^ distance];
  barrier(CLK_LOCAL_MEM_FENCE);
  return x;
}|>)|>)
vfm_exchanging(<|vfm_typed|>, partner, <|vfm_number(c)|>)
vfm_exchanging(<|vfm_shared|>, int_partner, int64_t)
m4_define(<|vfm_form_exchange|>, <|vfm_spell_helper(partner, $1)|>)
m4_define(<|vfm_form_int_exchange|>, <|vfm_spell_helper(int_partner, $1)|>)

<|
Conversions to integers saturate. OpenCL only recommends 0 for NaN.
|>
m4_define(<|vfm_converting|>, <|m4_define(<|vfm_text.to_$1|>, <|VF_INLINE $1_t vf_to_$1(double x) { return isnan(x) ? 0 : convert_$2_sat(x); }|>)|>)
vfm_converting(int8, char)
vfm_converting(int16, short)
vfm_converting(int32, int)
vfm_converting(int64, long)
vfm_converting(uint8, uchar)
vfm_converting(uint16, ushort)
vfm_converting(uint32, uint)
vfm_converting(uint64, ulong)

vfm_shared(of_float16, <|VF_INLINE float vf_of_float16(uint16_t bits) { return vload_half(0, (const half *)&bits); }|>)
vfm_shared(of_bfloat16, <|VF_INLINE float vf_of_bfloat16(uint32_t bits) { return as_float(bits << 16); }|>)

vfm_typed(as_float16, <|VF_INLINE uint16_t vfm_(as_float16)(vfm_number(c) x) {
  uint16_t bits;
  vstore_half_rte(vfm_if_float(x, (float)x), 0, (half *)&bits);
  return bits;
}|>)

vfm_typed(as_bfloat16, <|m4_ifelse(vfm_number(name), float32, <|VF_INLINE uint16_t vfm_(as_bfloat16)(float x) {
  const uint32_t bits = as_uint(x);|>, <|/* An inexact float is made odd, so that rounding twice is the same as rounding once. */
VF_INLINE uint16_t vfm_(as_bfloat16)(double x) {
  const float near = convert_float_rtz(x);
  const uint32_t bits = as_uint(near) | (near != x);|>)
  return isnan(x) ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}|>)
