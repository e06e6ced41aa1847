/* All that joins the runtime's tensor to the generated module. */
#include "tensor.h"

static const nn_dtype rt_dtypes[RT_TYPES] = {NN_FLOAT32, NN_FLOAT16, NN_INT8, NN_INT32, NN_AUTO};

static inline bool nn_tensor_from_own(nn_tensor *to, const struct rt_tensor *from) {
  to->data = from->data;
  to->dtype = rt_dtypes[from->type];
  to->rank = RT_DIMS;
  for (int i = 0, axis = RT_DIMS - 1; axis >= 0; i++, axis--) {
    if (from->nb[i] % rt_type_size(from->type) != 0) return false;
    to->sizes[axis] = from->ne[i];
    to->strides[axis] = (int64_t)(from->nb[i] / rt_type_size(from->type));
  }
  return to->dtype != NN_AUTO;
}

static inline bool nn_tensor_to_own(struct rt_tensor *to, const nn_tensor *from) {
  int type = 0;
  while (type < RT_TYPES && rt_dtypes[type] != from->dtype) type++;
  if (type == RT_TYPES || (from->rank > RT_DIMS && from->sizes[0] != 1)) return false;
  *to = rt_matrix((enum rt_type)type, 1, 1, from->data);
  for (int i = 0, axis = from->rank - 1; i < RT_DIMS; i++, axis--) {
    if (axis >= 0 && from->strides[axis] < 0) return false;
    to->ne[i] = axis < 0 ? 1 : from->sizes[axis];
    to->nb[i] = axis < 0 ? 0 : (size_t)from->strides[axis] * rt_type_size(to->type);
  }
  return from->rank <= RT_DIMS + 1;
}
