/* What a handwritten kernel may use. */
#ifndef VIEWFOLD_KERNEL_H
#define VIEWFOLD_KERNEL_H

#include <viewfold/shape.h>
#include <viewfold/tensor.h>

VF_BEGIN_DECLS

/* Records a message, under the op's name, and returns `status`: `return vf_fail(...)`. */
VF_API vf_status vf_fail(vf_call *call, vf_status status, const char *format, ...) VF_PRINTF(3, 4);

/* Returns from the calling function if `expression` gives another status than VF_OK. It suits code
 * that has nothing to clean up. */
#define VF_TRY(expression)                   \
  do {                                       \
    const vf_status vf_tried = (expression); \
    if (vf_tried != VF_OK) return vf_tried;  \
  } while (0)

/* For messages: `vf_show_ints(sizes).text` is "[2, 3]", and lasts until the end of the statement.
 */
typedef struct vf_shown {
  char text[256];
} vf_shown;

VF_API vf_shown vf_show_ints(vf_ints list);

/* Checked arithmetic: false if the result does not fit, and *result then means nothing. */
#ifdef __GNUC__
static inline bool vf_checked_add(int64_t *result, int64_t a, int64_t b) {
  return !__builtin_add_overflow(a, b, result);
}

static inline bool vf_checked_mul(int64_t *result, int64_t a, int64_t b) {
  return !__builtin_mul_overflow(a, b, result);
}
#else
static inline bool vf_checked_add(int64_t *result, int64_t a, int64_t b) {
  *result = (int64_t)((uint64_t)a + (uint64_t)b);
  return b < 0 ? a >= INT64_MIN - b : a <= INT64_MAX - b;
}

static inline bool vf_checked_mul(int64_t *result, int64_t a, int64_t b) {
  *result = (int64_t)((uint64_t)a * (uint64_t)b);
  return a == -1 ? b != INT64_MIN : a == 0 || *result / a == b;
}
#endif

/* Lends memory, aligned to 64 bytes, until the kernel returns. On NULL, return VF_ERR_NOMEM: the
 * message is already set. */
VF_API void *vf_scratch(vf_call *call, size_t bytes);

/* A rectangle of one tensor's elements. The strides count elements. */
typedef struct vf_plane {
  char *data;
  vf_dtype dtype;
  int64_t row_stride, column_stride;
} vf_plane;

/* Gets the same rectangle of each tensor, which is never empty. */
typedef vf_status vf_tile_fn(vf_call *call, void *context, const vf_plane *planes, int64_t rows,
                             int64_t columns);

/* For tensor kernels: broadcasts up to eight host tensors together, and covers them with tiles that
 * follow their memory, on several threads if that pays. The first tensor is the one to write. Along
 * an axis where it is broadcast or has a stride of 0, the tiles come in increasing order on one
 * thread, so `visit` may accumulate into it. The tiles never depend on the number of threads. */
VF_API vf_status vf_visit_tiles(vf_call *call, const vf_tensor *const *tensors, int count,
                                vf_tile_fn *visit, void *context);

/* What a view's kernel edits. In a tensor op's shape function only the rank, the sizes and the
 * origins count. At rank 0, sizes[0] and strides[0] read as 1. */
typedef struct vf_geometry {
  int rank;
  int64_t offset;
  int64_t sizes[VF_MAX_RANK];
  int64_t strides[VF_MAX_RANK];
  int origin[VF_MAX_RANK]; /* the input axis that each axis came from, or VF_NEW_AXIS */
} vf_geometry;

#define VF_NEW_AXIS (-1)

/* For the kernel of a list view: a number that is 0 at the first piece, and lasts from each piece
 * to the next. NULL if a piece is made by itself, as when a closure is replayed. */
VF_API int64_t *vf_carried(vf_call *call);

/* These take canonical axes, and check their arguments and their arithmetic. */

/* Keeps `count` elements of an axis: start, start + step, and so on. */
VF_API vf_status vf_geometry_slice(vf_call *call, vf_geometry *g, int64_t axis, int64_t start,
                                   int64_t count, int64_t step);

/* Keeps one element and removes the axis. A negative index counts from the end. */
VF_API vf_status vf_geometry_select(vf_call *call, vf_geometry *g, int64_t axis, int64_t index);

/* Removes an axis, whatever its size, and leaves the offset alone. */
VF_API vf_status vf_geometry_drop(vf_call *call, vf_geometry *g, int64_t axis);

VF_API vf_status vf_geometry_insert(vf_call *call, vf_geometry *g, int64_t position, int64_t size,
                                    int64_t stride);

/* Axis i of the result is axis order.items[i] of the input. */
VF_API vf_status vf_geometry_permute(vf_call *call, vf_geometry *g, vf_ints order);

VF_END_DECLS

#endif
