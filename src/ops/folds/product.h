/* prod and cumprod. */

#if VF_IS_FLOAT && VF_WIDTH == 1
/* The last resort after an overflow or underflow. Even long double holds the product of only
 * sixteen large factors, so the exponent is moved out whenever it passes that of a double. */
#include <float.h>

typedef struct {
  long double product;
  int64_t exponent;
} vf_state;

VF_INLINE void VF_FN(init)(vf_state *s, vf_vec first, vf_context c) { s->product = 1; }

VF_INLINE void VF_FN(merge)(vf_state *s, const vf_state *other, vf_context c) {
  s->product *= other->product;
  s->exponent += other->exponent;
  const long double size = fabsl(s->product);
  if ((size >= DBL_MIN && size <= DBL_MAX) || size == 0 || !isfinite(size)) return;
  int exponent;
  s->product = frexpl(s->product, &exponent);
  s->exponent += exponent;
}

VF_INLINE void VF_FN(step)(vf_state *s, vf_vec x, vf_context c) {
  VF_FN(merge)(s, &(vf_state){x, 0}, c);
}

VF_INLINE void VF_FN(finish)(vf_vec *result, const vf_state *s, vf_context c) {
  const int64_t far = INT16_MAX;
  const int64_t exponent = s->exponent > far ? far : s->exponent < -far ? -far : s->exponent;
  *result = (vf_vec)ldexpl(s->product, (int)exponent);
}
#else
typedef struct {
  vf_vec product;
} vf_state;

VF_INLINE void VF_FN(init)(vf_state *s, vf_vec first, vf_context c) { s->product = vf_vec_of(1); }

VF_INLINE void VF_FN(step)(vf_state *s, vf_vec x, vf_context c) { s->product *= x; }

VF_INLINE void VF_FN(merge)(vf_state *s, const vf_state *other, vf_context c) {
  s->product *= other->product;
}

VF_INLINE void VF_FN(finish)(vf_vec *result, const vf_state *s, vf_context c) {
  *result = s->product;
}
#endif
