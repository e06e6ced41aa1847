/* Converting adjacent elements from one dtype to another, by the rules of vf_cast. */
#ifndef VF_CORE_STRIDED_CONVERT_H
#define VF_CORE_STRIDED_CONVERT_H

#include <viewfold/base.h>

/* The two arrays must not overlap. */
VF_INTERNAL void vf_convert(void *to, vf_dtype to_dtype, const void *from, vf_dtype from_dtype,
                            int64_t count);

#endif
