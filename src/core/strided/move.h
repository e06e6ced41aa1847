/* Copying and converting rectangles of elements between any two layouts. */
#ifndef VF_CORE_STRIDED_MOVE_H
#define VF_CORE_STRIDED_MOVE_H

#include <viewfold/kernel.h>

/* The two planes must not overlap. */
VF_INTERNAL void vf_move(vf_plane to, vf_plane from, int64_t rows, int64_t columns);

/* The same, with each value converted to `via` on its way. */
VF_INTERNAL void vf_move_via(vf_plane to, vf_dtype via, vf_plane from, int64_t rows,
                             int64_t columns);

#endif
