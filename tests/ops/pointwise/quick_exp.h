/* The exp that softmax inlines, as a pointwise function for test_vector_math.c. */

VF_INLINE vf_vec VF_FN(quick_exp)(vf_vec x, vf_context c) { return vf_vec_exp_nonpositive(x); }
