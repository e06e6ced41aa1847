/* The rules for axes and shapes that the wrappers follow, for kernel and back-end authors. */
#ifndef VIEWFOLD_SHAPE_H
#define VIEWFOLD_SHAPE_H

#include <viewfold/values.h>

VF_BEGIN_DECLS

/* Up to VF_MAX_RANK sizes or axes, held by value. */
typedef struct vf_shape {
  int rank;
  int64_t items[VF_MAX_RANK];
} vf_shape;

/* Wraps an axis in [-rank, rank) into [0, rank). Rank 0 accepts 0 and -1, which both give 0. */
VF_API vf_status vf_canonical_axis(int64_t *result, int64_t axis, int rank);

/* The same for a list, which keeps its order. At rank 0 the result is empty. */
VF_API vf_status vf_canonical_axes(vf_shape *result, vf_ints axes, int rank, bool allow_repeats);

/* Wraps the place of a new axis, in [-rank - 1, rank], into [0, rank]. */
VF_API vf_status vf_canonical_position(int64_t *result, int64_t position, int rank);

/* `sizes` without `axes`, and `sizes` with a 1 at each of them: a reduction's two shapes. */
VF_API vf_status vf_drop_dims(vf_shape *result, vf_ints sizes, vf_ints axes);
VF_API vf_status vf_keep_dims(vf_shape *result, vf_ints sizes, vf_ints axes);

/* Inserts a 1 at each of `axes`, which count in the result. */
VF_API vf_status vf_insert_dims(vf_shape *result, vf_ints sizes, vf_ints axes);

/* The order of axes that swaps two of them. */
VF_API vf_status vf_transpose_permutation(vf_shape *result, int rank, int64_t axis0, int64_t axis1);

VF_API vf_status vf_broadcast_shapes(vf_shape *result, vf_ints a, vf_ints b);

/* Parses a list such as "0, -1, height". Release the result with vf_axes_release. */
VF_API vf_status vf_parse_axes(vf_axes *result, const char *text);
VF_API void vf_axes_release(vf_axes *parsed);

VF_END_DECLS

#endif
