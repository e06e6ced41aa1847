#include "standalone/arguments.h"

#include <string.h>

/* Where only shapes are wanted, the caller's memory and strides are ignored. The tensor then has
 * strides of 0, and its own room as an address that is never read. */
static vf_status borrow(vf_tensor **result, const prefix_tensor *plain) {
  static const int64_t no_strides[PREFIX_MAX_RANK];
  if (plain->rank < 0 || plain->rank > PREFIX_MAX_RANK)
    return vf_error(VF_ERR_SHAPE, "the rank must be in [0, %d]", PREFIX_MAX_RANK);
  vf_host *host = vf_current_host();
  void *room = host->rooms[host->rooms_used++];
  return vf_borrowed_root(result, room, vf_own_dtype(plain->dtype),
                          vf_ints_of(plain->sizes, plain->rank),
                          vf_ints_of(host->shapes_only ? no_strides : plain->strides, plain->rank),
                          host->shapes_only ? room : plain->data, false);
}

vf_status vf_take_tensor(vf_tensor **result, const char *name, const vf_own_tensor *own) {
  *result = NULL;
  if (!own) return VF_OK;
#ifdef VF_OWN_TENSOR
  prefix_tensor plain = {0};
  if (!prefix_tensor_from_own(&plain, own))
    return vf_error(VF_ERR_UNSUPPORTED, "the adapter cannot describe %s", name);
  return vf_blame(name, borrow(result, &plain));
#else
  return vf_blame(name, borrow(result, own));
#endif
}

vf_status vf_require_tensor(vf_tensor **result, const char *name, const vf_own_tensor *own) {
  if (!own) return vf_error(VF_ERR_ARGUMENT, "%s is NULL", name);
  return vf_take_tensor(result, name, own);
}

vf_status vf_give_tensor(vf_own_tensor *own, const char *name, vf_array array) {
  if (!own) return vf_error(VF_ERR_ARGUMENT, "the place for %s is NULL", name);
  if (array.rank > PREFIX_MAX_RANK)
    return vf_error(VF_ERR_SHAPE, "%s would have more than %d axes", name, PREFIX_MAX_RANK);
  prefix_tensor plain = {array.data, (prefix_dtype)array.dtype, array.rank, {0}, {0}};
  memcpy(plain.sizes, array.sizes, (size_t)array.rank * sizeof(int64_t));
  memcpy(plain.strides, array.strides, (size_t)array.rank * sizeof(int64_t));
#ifdef VF_OWN_TENSOR
  if (!prefix_tensor_to_own(own, &plain))
    return vf_error(VF_ERR_UNSUPPORTED, "the adapter cannot hold %s, which is %s%s with strides %s",
                    name, vf_dtype_name(array.dtype),
                    vf_show_ints(vf_ints_of(array.sizes, array.rank)).text,
                    vf_show_ints(vf_ints_of(array.strides, array.rank)).text);
#else
  *own = plain;
#endif
  return VF_OK;
}

void vf_drop_padding(vf_tensor *tensor, int rank) {
#ifdef VF_OWN_TENSOR
  while (tensor->rank > rank && tensor->sizes[0] == 1) {
    memmove(tensor->sizes, tensor->sizes + 1, (size_t)--tensor->rank * sizeof(int64_t));
    tensor->strides++;
  }
#else
  (void)tensor, (void)rank;
#endif
}

void vf_drop_leading_padding(vf_tensor *const *operands, int count, int result_count) {
  const vf_named_axes *axes = vf_current_host()->op->axes;
  int64_t rank = 0, entries = 0;
  for (int i = 0; i < count + result_count; i++) {
    if (i < count && operands[i]) rank = vf_greater(rank, operands[i]->rank);
    entries = vf_greater(entries, axes->tensors[i].rank);
  }
  for (int i = 0; i < count; i++)
    if (operands[i])
      vf_drop_padding(operands[i], (int)vf_greater(rank - entries, 0) + axes->tensors[i].rank);
}

/* A list that is too long, or no list, is left for the plan to refuse. */
vf_axes vf_own_axes(prefix_ints list) {
  vf_host *host = vf_current_host();
  vf_axis *axes = host->lists[host->lists_used++];
  for (int64_t i = 0; list.items && i < vf_lesser(list.count, VF_MAX_RANK); i++)
    axes[i] = vf_axis_at(list.items[i]);
  return vf_axes_of(list.items ? axes : NULL, list.count);
}
