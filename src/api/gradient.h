/* What the gradients of views, copies, joins and subscripts share. */
#ifndef VF_API_GRADIENT_H
#define VF_API_GRADIENT_H

#include "core/tensor/tensor.h"

/* Refuses `grad` unless it has the positional shape of `result`, which `whose` names. */
vf_status vf_check_grad(const vf_tensor *grad, const vf_tensor *result, const char *whose);

/* Copies `grad` into a tensor with the shape and the labels of the result whose gradient it is. */
vf_status vf_copy_grad(vf_tensor *like_result, const vf_tensor *grad);

/* The dtype of a tensor's gradient: its own if that is a float, and otherwise float64. */
vf_dtype vf_gradient_dtype(const vf_tensor *tensor);

/* An uninitialised row-major tensor with the shape, the labels and the back end of `like`. */
vf_status vf_empty_like(vf_tensor **result, const vf_tensor *like, vf_dtype dtype);

#endif
