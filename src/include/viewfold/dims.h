/* First-class dims, and indexing.
 *
 * Indexing with a vf_dim binds an axis to it. That axis then has no position: every op and view
 * runs as if looped over it, unless it is given the dim as an axis, as in VF_AXIS(dim).
 *
 * A dim gets its size when it is made or first bound, and keeps it. A call that fails sizes none.
 */
#ifndef VIEWFOLD_DIMS_H
#define VIEWFOLD_DIMS_H

#include <viewfold/tensor.h>

/* The size of a dim, or the length of a dim list, that is not known yet. */
#define VF_UNSIZED (-1)

VF_BEGIN_DECLS

/* ---- Dims ---- */

typedef struct vf_dims {
  vf_dim *const *items;
  int64_t count;
} vf_dims;

VF_API inline vf_dims vf_dims_of(vf_dim *const *items, int64_t count) {
  vf_dims dims = {items, count};
  return dims;
}

/* A dim is known by its address. `name` is for messages and printing; NULL gives "d0", "d1" and so
 * on. */
VF_API vf_status vf_dim_new(vf_dim **result, const char *name, int64_t size);

/* Both accept NULL. A tensor holds its own references to its dims. */
VF_API vf_dim *vf_dim_retain(const vf_dim *dim);
VF_API void vf_dim_release(vf_dim *dim);

VF_API const char *vf_dim_name(const vf_dim *dim);
VF_API int64_t vf_dim_size(const vf_dim *dim);

/* VF_ERR_DIM_BIND if the dim has another size already. */
VF_API vf_status vf_dim_set_size(vf_dim *dim, int64_t size);

/* The dims that a tensor is bound to. The list lasts until it is released or renamed in place. */
VF_API vf_dims vf_bound_dims(const vf_tensor *tensor);

/* ---- Dim lists: as many dims as an index has axes to spare ---- */

typedef struct vf_dim_list vf_dim_list;

VF_API vf_status vf_dim_list_new(vf_dim_list **result, const char *name, int64_t length);
VF_API void vf_dim_list_release(vf_dim_list *list);

/* VF_ERR_DIM_BIND if the list has another length already. */
VF_API vf_status vf_dim_list_set_length(vf_dim_list *list, int64_t length);

/* The list's dims, which last as long as it does. Until it has a length the count is VF_UNSIZED. */
VF_API vf_dims vf_dim_list_dims(const vf_dim_list *list);

/* ---- Subscripts ---- */

typedef enum vf_subscript_kind {
  VF_SUBSCRIPT_INTEGER = 0,  /* integer: takes one element, and the axis goes */
  VF_SUBSCRIPT_SLICE = 1,    /* slice: as in Python */
  VF_SUBSCRIPT_ELLIPSIS = 2, /* the axes that the other subscripts leave */
  VF_SUBSCRIPT_INSERT = 3,   /* a new axis of size 1 */
  VF_SUBSCRIPT_DIM = 4,      /* dim: binds the axis; a dim that is met twice takes a diagonal */
  VF_SUBSCRIPT_GROUP = 5,    /* group: splits the axis among dims, one of which may lack a size */
  VF_SUBSCRIPT_LIST = 6,     /* list: binds one axis to each of its dims */
  VF_SUBSCRIPT_TENSOR = 7    /* tensor: gathers by its integers, or where it is true, into a copy */
} vf_subscript_kind;

typedef struct vf_range {
  vf_scalar start, end; /* integers, or VF_NONE */
  int64_t step;
} vf_range;

typedef struct vf_subscript {
  vf_subscript_kind kind;
  union {
    int64_t integer;
    vf_range slice;
    vf_dim *dim;
    vf_dims group;
    vf_dim_list *list;
    const vf_tensor *tensor;
  };
} vf_subscript;

typedef struct vf_subscripts {
  const vf_subscript *items;
  int64_t count;
} vf_subscripts;

VF_API vf_subscript vf_subscript_integer(int64_t integer);
VF_API vf_subscript vf_subscript_slice(vf_scalar start, vf_scalar end, int64_t step);
VF_API vf_subscript vf_subscript_ellipsis(void);
VF_API vf_subscript vf_subscript_insert(void);
VF_API vf_subscript vf_subscript_dim(vf_dim *dim);
VF_API vf_subscript vf_subscript_group(vf_dims group);
VF_API vf_subscript vf_subscript_list(vf_dim_list *list);
VF_API vf_subscript vf_subscript_tensor(const vf_tensor *tensor);

VF_API inline vf_subscripts vf_subscripts_of(const vf_subscript *items, int64_t count) {
  vf_subscripts subscripts = {items, count};
  return subscripts;
}

/* ---- Tensors ---- */

/* Python's self[...]. Subscripts apply to the positional axes from the left. The result is a view,
 * unless a subscript is a tensor. */
VF_API vf_status vf_index(vf_tensor **result, const vf_tensor *self, vf_subscripts at);

/* The gradient of vf_index, for any subscripts: each element of self gets the sum of `grad` over
 * the result's elements that are that one. Its shape and dtype are as in vf_copy_backward. */
VF_API vf_status vf_index_backward(vf_tensor **grad_self, const vf_tensor *self,
                                   const vf_tensor *grad, vf_subscripts at);

/* Python's self[...] = values, which broadcast and convert as in vf_copy_, and may have further
 * leading axes of size 1. Where a tensor subscript repeats an element, the last value stays. */
VF_API vf_status vf_assign_(vf_tensor *self, vf_subscripts at, const vf_tensor *values);

/* A view whose leading positional axes are bound to `dims`. */
VF_API vf_status vf_bind(vf_tensor **result, const vf_tensor *self, vf_dims dims);

/* Makes the listed dims, dim lists and positions the leading positional axes. A group of dims is
 * flattened into one axis, which may need a copy; otherwise the result is a view. */
VF_API vf_status vf_order(vf_tensor **result, const vf_tensor *self, vf_subscripts order);

/* Python's self.index(axes, at): one subscript for each of `axes`, which are dims, groups or
 * positions. What is left of a dim's axis comes first among the positional ones. */
VF_API vf_status vf_index_along(vf_tensor **result, const vf_tensor *self, vf_subscripts axes,
                                vf_subscripts at);

/* A view that repeats `self` along further dims, which must have sizes. */
VF_API vf_status vf_expand_along(vf_tensor **result, const vf_tensor *self, vf_dims dims);

/* Cuts an axis into one view per dim of `parts`. Those without a size share what is left. */
VF_API vf_status vf_split_among(vf_tensor_list *results, const vf_tensor *self, vf_dims parts,
                                vf_axis axis);

/* Copies tensors of one positional shape into one, in which `dim` counts them. */
VF_API vf_status vf_stack(vf_tensor **result, vf_tensor_list tensors, vf_dim *dim);

/* Copies tensors end to end along `axis`, and binds the joined axis to `dim`. */
VF_API vf_status vf_cat(vf_tensor **result, vf_tensor_list tensors, vf_axis axis, vf_dim *dim);

/* A dim as a value: the int64 tensor 0, 1, 2, ... bound to it, on the back end of `beside`, or on
 * the host if that is NULL. */
VF_API vf_status vf_from_dim(vf_tensor **result, vf_dim *dim, const vf_tensor *beside);

VF_END_DECLS

#define VF_ELLIPSIS vf_subscript_ellipsis()
#define VF_INSERT vf_subscript_insert()
#define VF_WHOLE vf_subscript_slice(VF_NONE, VF_NONE, 1)

/* VF_DIMS(i, j)               a list of dims; as a subscript, a group
 * VF_SLICE(start, end, step)  the bounds are integers or VF_NONE
 * VF_AT(...)                  one to sixteen subscripts: integers, dims, groups, dim lists,
 *                             tensors, VF_SLICE, VF_WHOLE, VF_ELLIPSIS and VF_INSERT
 *
 * So x[i, 0, 2:, None, ..., (j, k)] is
 * VF_AT(i, 0, VF_SLICE(2, VF_NONE, 1), VF_INSERT, VF_ELLIPSIS, VF_DIMS(j, k)). */
#ifdef __cplusplus
#include <viewfold/detail/subscripts_cxx.h>
#else
#include <viewfold/detail/subscripts_c.h>
#endif

#endif
