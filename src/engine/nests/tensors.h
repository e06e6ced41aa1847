/* An operand or a result of a kernel that is nests of loops: how its axes line up with the call's,
 * and the copy that stands in for it where the loops cannot take it as it lies. */
#ifndef VF_ENGINE_NESTS_TENSORS_H
#define VF_ENGINE_NESTS_TENSORS_H

#include "engine/plan.h"

/* An array with the call's leading axes first, and then its inner ones: its entries, or the axes of
 * a lane. Along an axis that it is broadcast over, its size is 1 and its stride 0. */
typedef struct vf_lined_up {
  char *data;
  vf_dtype dtype;
  int64_t sizes[VF_MAX_RANK], strides[VF_MAX_RANK];
} vf_lined_up;

typedef struct vf_nest_tensor {
  int leading, rank;
  const vf_brackets *brackets; /* NULL if its inner axes are one lane */
  vf_lined_up own;
  vf_lined_up used; /* by the loops. A copy is row-major, and its inner axes are whole */
  vf_dtype via;     /* its values pass through this between the two */
  bool is_copied;
  bool is_summed; /* the copy holds totals, and then as many carries */
  bool is_shared; /* several lanes add to the same totals, so each chunk has its own */
  int64_t numel;  /* of the copy */
  vf_offset inner_strides[VF_MAX_AXES]; /* as in a vf_nest_port */
} vf_nest_tensor;

/* The axes of the plan's input that lead from lane to lane, but for those of size 1. */
VF_INTERNAL void vf_find_leading_axes(vf_shape *leading, const vf_plan *plan);

/* Fills in `own`, and the sizes of `used`, for an operand or a result. */
VF_INTERNAL vf_status vf_line_up(vf_nest_tensor *t, const vf_plan *plan, const vf_shape *leading,
                                 int stream, vf_array array);

/* These fill in all of it, and so decide whether it needs a copy. */
VF_INTERNAL vf_status vf_line_up_operand(vf_nest_tensor *tensor, const vf_plan *plan,
                                         const vf_shape *leading, const vf_loops *loops, int index);
VF_INTERNAL vf_status vf_line_up_result(vf_nest_tensor *t, const vf_plan *plan,
                                        const vf_shape *leading, const vf_loops *loops, int index,
                                        const vf_tensor *tensor);

/* The memory that its copy needs. It is a multiple of VF_ALIGNMENT. */
VF_INTERNAL double vf_copy_bytes(const vf_nest_tensor *tensor, int64_t chunks);

/* The bytes from a total to its carry. The next chunk's total is twice as far. */
VF_INTERNAL int64_t vf_carry_distance(const vf_nest_tensor *tensor);

/* These take that memory. The first fills the copy of an operand, the second prepares that of a
 * result, and the third writes it to the result. */
VF_INTERNAL void vf_copy_in(vf_nest_tensor *tensor, char *memory);
VF_INTERNAL void vf_prepare_copy(vf_nest_tensor *tensor, char *memory, int64_t chunks);
VF_INTERNAL void vf_copy_out(const vf_nest_tensor *tensor, int64_t chunks);

#endif
