/* exp, log, sqrt and tanh. */

VF_INLINE vf_vec VF_FN(exp)(vf_vec x, vf_context c) { return vf_vec_exp(x); }
VF_INLINE vf_vec VF_FN(log)(vf_vec x, vf_context c) { return vf_vec_log(x); }
VF_INLINE vf_vec VF_FN(sqrt)(vf_vec x, vf_context c) { return vf_vec_sqrt(x); }
VF_INLINE vf_vec VF_FN(tanh)(vf_vec x, vf_context c) { return vf_vec_tanh(x); }
