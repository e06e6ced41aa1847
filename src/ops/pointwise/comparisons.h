/* eq, ne, lt, le, gt and ge. A bool result is true where it is not 0. */

VF_INLINE vf_ivec VF_FN(eq)(vf_vec x, vf_vec other, vf_context c) { return x == other; }
VF_INLINE vf_ivec VF_FN(ne)(vf_vec x, vf_vec other, vf_context c) { return x != other; }
VF_INLINE vf_ivec VF_FN(lt)(vf_vec x, vf_vec other, vf_context c) { return x < other; }
VF_INLINE vf_ivec VF_FN(le)(vf_vec x, vf_vec other, vf_context c) { return x <= other; }
VF_INLINE vf_ivec VF_FN(gt)(vf_vec x, vf_vec other, vf_context c) { return x > other; }
VF_INLINE vf_ivec VF_FN(ge)(vf_vec x, vf_vec other, vf_context c) { return x >= other; }
