/* The types of <viewfold/vector.h> for a device, where a vector is one number and a mask is 0 or
 * not, and the functions of its integers. */

#define VF_WIDTH 1
#define VF_IS_FLOAT (VF_NUMBER >= VF_FLOAT16)
#define VF_LANE(vector, i) (vector)
#define VF_FN(name) VF_JOIN(vf_header, name)
#define VF_OWN(name) VF_JOIN(vf_own, name)

#if VF_NUMBER == VF_INT32
typedef int32_t vf_number;
#elif VF_NUMBER == VF_INT64
typedef int64_t vf_number;
#elif VF_NUMBER == VF_UINT32
typedef uint32_t vf_number;
#elif VF_NUMBER == VF_UINT64
typedef uint64_t vf_number;
#elif VF_NUMBER == VF_FLOAT32
typedef float vf_number;
#else
typedef double vf_number;
#endif

#if VF_NUMBER == VF_INT32 || VF_NUMBER == VF_UINT32 || VF_NUMBER == VF_FLOAT32
#define VF_INTEGERS VF_INT32
typedef int32_t vf_ivec;
typedef uint32_t vf_uvec;
#else
#define VF_INTEGERS VF_INT64
typedef int64_t vf_ivec;
typedef uint64_t vf_uvec;
#endif

typedef vf_ivec vf_mask;

#define vf_ivec_of(integer) ((vf_ivec)(integer))
#define vf_mask_of(holds) ((vf_mask)(holds))

VF_INLINE vf_ivec vf_ivec_from_mask(vf_mask mask) { return mask != 0; }
VF_INLINE bool vf_ivec_any(vf_mask mask) { return mask != 0; }
VF_INLINE vf_ivec vf_ivec_select(vf_mask mask, vf_ivec a, vf_ivec b) { return mask ? a : b; }
VF_INLINE vf_ivec vf_ivec_highest(void) { return (vf_ivec)(~(vf_uvec)0 >> 1); }
VF_INLINE vf_ivec vf_ivec_lowest(void) { return ~vf_ivec_highest(); }
VF_INLINE vf_ivec vf_ivec_add(vf_ivec a, vf_ivec b) { return (vf_ivec)((vf_uvec)a + (vf_uvec)b); }
VF_INLINE vf_ivec vf_ivec_sub(vf_ivec a, vf_ivec b) { return (vf_ivec)((vf_uvec)a - (vf_uvec)b); }
VF_INLINE vf_ivec vf_ivec_mul(vf_ivec a, vf_ivec b) { return (vf_ivec)((vf_uvec)a * (vf_uvec)b); }
VF_INLINE vf_ivec vf_ivec_neg(vf_ivec a) { return vf_ivec_sub(0, a); }

/* "scalars.h" has these in 64 bits, and the lower half of a result is right for 32. */
#define vf_ivec_floordiv(a, b) ((vf_ivec)vf_int_floordiv(a, b))
#define vf_ivec_mod(a, b) ((vf_ivec)vf_int_mod(a, b))
#define vf_ivec_band(a, b) ((vf_ivec)vf_int_band(a, b))
#define vf_ivec_bor(a, b) ((vf_ivec)vf_int_bor(a, b))
#define vf_ivec_bxor(a, b) ((vf_ivec)vf_int_bxor(a, b))
#define vf_ivec_bnot(a) ((vf_ivec)vf_int_bnot(a))
#define vf_ivec_shl(a, b) ((vf_ivec)vf_int_shl(a, b))
#define vf_ivec_shr(a, b) ((vf_ivec)vf_int_shr(a, b))

/* ---- An op's arguments, as they lie in a vf_work_value ---- */

typedef struct {
  int64_t kind;
  union {
    int64_t integer;
    uint64_t large;
    double real;
  };
} vf_scalar;

typedef union {
  int64_t integer, boolean;
  double real;
  vf_scalar scalar;
} vf_work_value, vf_value;
