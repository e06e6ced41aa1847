/* Undoes "begin_kernels.h". It has no include guard. */
#undef VF_ISA
#undef VF_ISA_BYTES
#undef VF_TARGET
#undef VF_FORMULA_TARGET
#undef VF_EACH_SLOT
