/* pow. */

VF_INLINE vf_vec VF_FN(pow)(vf_vec x, vf_vec other, vf_context c) { return vf_vec_pow(x, other); }
