/* Tensors: making them, asking about them, copying and writing them.
 *
 * A function that makes a tensor stores a new reference in its first argument, and only on
 * success. Sizes, strides and offsets count elements. */
#ifndef VIEWFOLD_TENSOR_H
#define VIEWFOLD_TENSOR_H

#include <viewfold/values.h>

VF_BEGIN_DECLS

/* Adds a reference and returns the tensor. Both functions accept NULL. */
VF_API vf_tensor *vf_retain(const vf_tensor *tensor);
VF_API void vf_release(vf_tensor *tensor);

/* What a view such as `split` returns. */
typedef struct vf_tensor_list {
  vf_tensor **items;
  int64_t count;
} vf_tensor_list;

/* Releases every item and empties the list. Retain an item to keep it. */
VF_API void vf_tensor_list_release(vf_tensor_list *list);

VF_API vf_status vf_empty(vf_tensor **result, vf_dtype dtype, vf_ints sizes);
VF_API vf_status vf_zeros(vf_tensor **result, vf_dtype dtype, vf_ints sizes);

/* Copies row-major `data`. */
VF_API vf_status vf_from_array(vf_tensor **result, vf_dtype dtype, vf_ints sizes, const void *data);

/* A 0-d tensor for use as a pointwise operand next to `beside`, on its back end. The number takes
 * that tensor's dtype if it is of the same kind or a lower one, and must then fit it; otherwise,
 * or if `beside` is NULL, it becomes bool, int64 or float64. Beside a 16-bit float it need only fit
 * float32, and ops read it in that precision until the tensor is written to. */
VF_API vf_status vf_from_scalar(vf_tensor **result, vf_scalar value, const vf_tensor *beside);

typedef void (*vf_deleter)(void *context);

/* A tensor over `bytes` of the caller's `memory`, whose first element lies `offset` elements in.
 * VF_NO_INTS as `strides` means row-major. `deleter`, which may be NULL, gets `context` once the
 * last view is gone. It is not called if vf_wrap fails. */
VF_API vf_status vf_wrap(vf_tensor **result, vf_dtype dtype, vf_ints sizes, vf_ints strides,
                         void *memory, size_t bytes, int64_t offset, bool readonly,
                         vf_deleter deleter, void *context);

/* Room for one borrowed tensor of any rank. */
typedef struct vf_slot {
  int64_t reserved[2 * VF_MAX_RANK + 48];
} vf_slot;

/* Like vf_wrap, but the tensor lives in `slot` and nothing is allocated. `data` is the first
 * element. The slot and the memory must outlive the tensor's views. Releasing it is optional,
 * unless it was given names. */
VF_API vf_status vf_borrow(vf_tensor **result, vf_slot *slot, vf_dtype dtype, vf_ints sizes,
                           vf_ints strides, void *data, bool readonly);

/* These count positional axes only, and not those bound to a dim. A negative axis counts from the
 * end, and a 0-d tensor has axis 0. Out of range, a size is -1 and a stride is 0. */
VF_API int vf_rank(const vf_tensor *tensor);
VF_API int64_t vf_size(const vf_tensor *tensor, int64_t axis);
VF_API int64_t vf_stride(const vf_tensor *tensor, int64_t axis);
VF_API vf_ints vf_sizes(const vf_tensor *tensor);
VF_API vf_ints vf_strides(const vf_tensor *tensor);
VF_API int64_t vf_numel(const vf_tensor *tensor);

VF_API int64_t vf_storage_offset(const vf_tensor *tensor);
VF_API vf_dtype vf_dtype_of(const vf_tensor *tensor);
VF_API bool vf_is_contiguous(const vf_tensor *tensor);
VF_API bool vf_is_readonly(const vf_tensor *tensor);

/* The first element; NULL off the host. */
VF_API void *vf_data(const vf_tensor *tensor);

/* Copies the elements, in row-major order, into a buffer of at least their size. */
VF_API vf_status vf_to_array(const vf_tensor *tensor, void *buffer, size_t bytes);

/* The value of a tensor of one element. */
VF_API vf_status vf_item(vf_scalar *value, const vf_tensor *tensor);

/* A row-major copy. */
VF_API vf_status vf_clone(vf_tensor **result, const vf_tensor *self);

/* `self` if it is row-major already, and otherwise a copy. */
VF_API vf_status vf_contiguous(vf_tensor **result, const vf_tensor *self);

/* `self` if it has that dtype already, and otherwise a converted copy. Integers wrap. A float
 * loses its fraction and saturates at the ends of an integer dtype, where NaN becomes 0. */
VF_API vf_status vf_cast(vf_tensor **result, const vf_tensor *self, vf_dtype dtype);

typedef enum vf_copying { VF_COPY_IF_NEEDED = 0, VF_COPY_ALWAYS = 1, VF_COPY_NEVER = 2 } vf_copying;

/* As numpy.array does: `self` with `dtype` (or VF_AUTO), if `casting` allows that, and with
 * leading axes of size 1 up to the rank `ndmin`. */
VF_API vf_status vf_coerce(vf_tensor **result, const vf_tensor *self, vf_dtype dtype,
                           vf_casting casting, vf_copying copy, int ndmin);

/* Copies tensors end to end along a position or a name. Their other sizes must agree. */
VF_API vf_status vf_cat_at(vf_tensor **result, vf_tensor_list tensors, vf_axis axis);

/* Copies tensors of one shape into one with a new axis, which counts them. `axis` is its position,
 * the name of the axis to put it before, or a new name or dim for it as the first. */
VF_API vf_status vf_stack_at(vf_tensor **result, vf_tensor_list tensors, vf_axis axis);

/* The gradients of the above. `grad` is that of the result, and has its shape. Each gradient has
 * the shape, the names, the dims and the back end of its tensor, and its dtype if that is a float.
 * That of integers is float64. */

/* For vf_clone, vf_contiguous, vf_cast and vf_to_backend. */
VF_API vf_status vf_copy_backward(vf_tensor **grad_self, const vf_tensor *self,
                                  const vf_tensor *grad);

/* `dim` is NULL for vf_cat_at, and otherwise that of vf_cat in <viewfold/dims.h>. */
VF_API vf_status vf_cat_backward(vf_tensor_list *grads, vf_tensor_list tensors,
                                 const vf_tensor *grad, vf_axis axis, vf_dim *dim);
VF_API vf_status vf_stack_backward(vf_tensor_list *grads, vf_tensor_list tensors,
                                   const vf_tensor *grad, vf_axis axis);

/* Broadcasts `source` to `self` and converts it as vf_cast does. The two may overlap. */
VF_API vf_status vf_copy_(vf_tensor *self, const vf_tensor *source);

/* The value must lie in the range of the dtype. */
VF_API vf_status vf_fill_(vf_tensor *self, vf_scalar value);

VF_END_DECLS

#endif
