/* Adding a rectangle of elements to running totals. */
#ifndef VF_CORE_STRIDED_ACCUMULATE_H
#define VF_CORE_STRIDED_ACCUMULATE_H

#include <viewfold/kernel.h>

/* `totals` is of float64, and a stride of 0 there sums along that side. The rows of `terms` are
 * adjacent elements. The order of the additions depends only on the sizes and the strides. */
VF_INTERNAL void vf_accumulate(vf_plane totals, vf_plane terms, int64_t rows, int64_t columns);

#endif
