/* Forgets the op that "instance.h" describes. It has no include guard. */
#undef VF_HEADER
#undef VF_FORM
#undef VF_OPERANDS
#undef VF_RESULTS
#undef VF_PARAMS
#undef VF_INDEXED
#undef VF_APPLY
