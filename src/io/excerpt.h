/* The elements of a tensor that are printed: all of a small one, and the corners of a large one. */
#ifndef VF_IO_EXCERPT_H
#define VF_IO_EXCERPT_H

#include "core/tensor/tensor.h"

/* Three entries from both ends of four axes. */
#define VF_MAX_EXCERPT (6 * 6 * 6 * 6)

typedef struct vf_excerpt {
  const vf_tensor *tensor;
  int64_t head[VF_MAX_RANK], tail[VF_MAX_RANK]; /* the entries shown at each end of an axis */
  int64_t count;
  uint64_t elements[VF_MAX_EXCERPT]; /* row-major, in the tensor's dtype */
} vf_excerpt;

/* Reads only those elements, on any back end. */
vf_status vf_take_excerpt(vf_excerpt *excerpt, const vf_tensor *tensor);

vf_scalar vf_excerpt_item(const vf_excerpt *excerpt, int64_t index);

#endif
