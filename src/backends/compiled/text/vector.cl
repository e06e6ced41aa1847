/* <viewfold/vector.h> for a device, where a vector is one number and a mask is 0 or not. The
 * elementary functions are the device's own. */

#define VF_WIDTH 1
#define VF_IS_FLOAT (VF_NUMBER >= VF_FLOAT16)
#define VF_LANE(vector, i) (vector)
#define VF_FN(name) VF_JOIN(VF_JOIN(vf, VF_PART), name)
#define vf_state VF_FN(vec_state)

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

typedef vf_number vf_vec;
typedef vf_ivec vf_mask;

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
} vf_value;

VF_INLINE double vf_real_or_nan(vf_scalar x) { return x.kind == VF_SCALAR_NONE ? NAN : x.real; }

/* ---- For every type of number ---- */

#define vf_vec_of(number) ((vf_vec)(number))
#define vf_ivec_of(integer) ((vf_ivec)(integer))

VF_INLINE vf_vec vf_vec_from_ivec(vf_ivec x) { return (vf_vec)x; }
VF_INLINE vf_ivec vf_ivec_from_mask(vf_mask mask) { return mask != 0; }
VF_INLINE bool vf_ivec_any(vf_mask mask) { return mask != 0; }
VF_INLINE vf_vec vf_vec_select(vf_mask mask, vf_vec a, vf_vec b) { return mask ? a : b; }
VF_INLINE vf_ivec vf_ivec_select(vf_mask mask, vf_ivec a, vf_ivec b) { return mask ? a : b; }
VF_INLINE vf_mask vf_vec_is_nan(vf_vec x) { return x != x; }
VF_INLINE vf_vec vf_vec_max(vf_vec a, vf_vec b) { return a > b ? a : b; }
VF_INLINE vf_vec vf_vec_min(vf_vec a, vf_vec b) { return a < b ? a : b; }
VF_INLINE vf_vec vf_vec_maximum(vf_vec a, vf_vec b) { return a > b || a != a ? a : b; }
VF_INLINE vf_vec vf_vec_minimum(vf_vec a, vf_vec b) { return a < b || a != a ? a : b; }
VF_INLINE vf_vec vf_vec_sign(vf_vec x) { return (vf_vec)((x > 0) - (x < 0)); }
VF_INLINE vf_ivec vf_ivec_highest(void) { return (vf_ivec)(~(vf_uvec)0 >> 1); }
VF_INLINE vf_ivec vf_ivec_lowest(void) { return ~vf_ivec_highest(); }

#if VF_IS_FLOAT
/* ---- For floats ---- */

VF_INLINE vf_vec vf_vec_highest(void) { return INFINITY; }
VF_INLINE vf_vec vf_vec_lowest(void) { return -INFINITY; }
VF_INLINE vf_vec vf_vec_nan(void) { return NAN; }
VF_INLINE vf_vec vf_vec_rounded(vf_vec x) { return vf_unfused(x); }
VF_INLINE vf_mask vf_vec_is_finite(vf_vec x) { return fabs(x) < INFINITY; }
VF_INLINE vf_ivec vf_ivec_from_vec(vf_vec x) { return (vf_ivec)vf_saturate(x, VF_INTEGERS); }

VF_INLINE vf_vec vf_vec_abs(vf_vec x) { return fabs(x); }
VF_INLINE vf_vec vf_vec_pow(vf_vec x, vf_vec y) { return pow(x, y); }
VF_INLINE vf_vec vf_vec_sqrt(vf_vec x) { return sqrt(x); }
VF_INLINE vf_vec vf_vec_rsqrt(vf_vec x) { return 1 / sqrt(x); }
VF_INLINE vf_vec vf_vec_exp(vf_vec x) { return exp(x); }
VF_INLINE vf_vec vf_vec_exp_nonpositive(vf_vec x) { return exp(x); }
VF_INLINE vf_vec vf_vec_expm1(vf_vec x) { return expm1(x); }
VF_INLINE vf_vec vf_vec_log(vf_vec x) { return log(x); }
VF_INLINE vf_vec vf_vec_log1p(vf_vec x) { return log1p(x); }
VF_INLINE vf_vec vf_vec_sin(vf_vec x) { return sin(x); }
VF_INLINE vf_vec vf_vec_cos(vf_vec x) { return cos(x); }
VF_INLINE vf_vec vf_vec_tanh(vf_vec x) { return tanh(x); }
VF_INLINE vf_vec vf_vec_erf(vf_vec x) { return erf(x); }
VF_INLINE vf_vec vf_vec_erf_beside_one(vf_vec x) { return erf(x); }
VF_INLINE vf_vec vf_vec_floor(vf_vec x) { return floor(x); }
VF_INLINE vf_vec vf_vec_ceil(vf_vec x) { return ceil(x); }
VF_INLINE vf_vec vf_vec_trunc(vf_vec x) { return trunc(x); }
VF_INLINE vf_vec vf_vec_round(vf_vec x) { return rint(x); }

/* The exponential is at most 1, so it cannot overflow. */
VF_INLINE vf_vec vf_vec_sigmoid(vf_vec x) {
  const vf_vec decay = exp(-fabs(x));
  return (x < 0 ? decay : 1) / (1 + decay);
}

#else
/* ---- For integers ---- */

VF_INLINE vf_vec vf_vec_highest(void) {
  return VF_NUMBER == VF_INTEGERS ? (vf_vec)vf_ivec_highest() : ~(vf_vec)0;
}
VF_INLINE vf_vec vf_vec_lowest(void) { return ~vf_vec_highest(); }
VF_INLINE vf_vec vf_vec_nan(void) { return 0; }
VF_INLINE vf_vec vf_vec_rounded(vf_vec x) { return x; }
VF_INLINE vf_mask vf_vec_is_finite(vf_vec x) { return 1; }
VF_INLINE vf_vec vf_vec_abs(vf_vec x) { return x > 0 ? x : (vf_vec)(0 - (vf_uvec)x); }
VF_INLINE vf_vec vf_vec_floor(vf_vec x) { return x; }
VF_INLINE vf_vec vf_vec_ceil(vf_vec x) { return x; }
VF_INLINE vf_vec vf_vec_round(vf_vec x) { return x; }

/* By repeated squaring. Only 1 and -1 have negative powers that are not 0. */
VF_INLINE vf_vec vf_vec_pow(vf_vec x, vf_vec y) {
  vf_uvec power = y >= 0 || vf_vec_abs(x) == 1, factor = (vf_uvec)x;
  for (vf_uvec bits = (vf_uvec)(y < 0 ? y & 1 : y); bits != 0; bits >>= 1, factor *= factor)
    if (bits & 1) power *= factor;
  return (vf_vec)power;
}
#endif
