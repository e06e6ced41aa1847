/* Wraps the functions of a handwritten header in those that a formula has, which the kernel and its
 * passes call. <viewfold/detail/handwritten.h> does that on the host, and explains the macros. */

#define VF_LOAD(i, kind) vf_load_##kind(at, i),
#define VF_DECLARE(i, kind) vf_##kind stream##i;
#define VF_ASSIGN(i, kind) stream##i =
#define VF_ADDRESS(i, kind) &stream##i,
#define VF_STORE(i, kind) vf_store_##kind(at, i, stream##i);

#ifdef VF_POINTWISE
typedef struct {
  char nothing;
} vf_lane;

VF_INLINE void vf_emit(const vf_lane *lane, const vf_cursor *at, vf_context c) {
  VF_RESULTS(VF_DECLARE)
#ifdef VF_RETURNS
  VF_RESULTS(VF_ASSIGN) VF_FN(VF_POINTWISE)(VF_OPERANDS(VF_LOAD) c);
#else
  VF_FN(VF_POINTWISE)(VF_RESULTS(VF_ADDRESS) VF_OPERANDS(VF_LOAD) c);
#endif
  VF_RESULTS(VF_STORE)
}

#else
/* The finished state is what the one pass keeps about a lane. */
typedef vf_state vf_pass1_vec_state, vf_lane;

VF_INLINE vf_state vf_pass1_start(const vf_cursor *at, vf_context c) {
  vf_state s = {0};
  VF_FN(init)(&s, vf_load_vec(at, 0), c);
  return s;
}

VF_INLINE void vf_pass1_step(vf_state *s, const vf_lane *lane, const vf_cursor *at, vf_context c) {
  VF_FN(step)(s, VF_OPERANDS(VF_LOAD) c);
}

VF_INLINE void vf_pass1_merge(vf_state *s, const vf_state *other, vf_context c) {
  VF_FN(merge)(s, other, c);
}

VF_INLINE void vf_emit(const vf_lane *lane, const vf_cursor *at, vf_context c) {
  VF_RESULTS(VF_DECLARE)
#ifdef VF_MAP
  VF_FN(finish)(VF_RESULTS(VF_ADDRESS) lane, VF_OPERANDS(VF_LOAD) c);
#else
  VF_FN(finish)(VF_RESULTS(VF_ADDRESS) lane, c);
#endif
  VF_RESULTS(VF_STORE)
}

VF_INLINE void vf_pass1_finish(vf_lane *lane, const vf_state *s, const vf_cursor *at,
                               vf_context c) {
  *lane = *s;
#ifndef VF_MAP
  vf_emit(lane, at, c);
#endif
}
#endif
