#include "labels/dim_list.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/axes/name.h"
#include "core/error.h"
#include "core/memory.h"

struct vf_dim_list {
  int length;
  vf_dim *dims[VF_MAX_RANK];
  char name[VF_MAX_NAME_BYTES + 1]; /* empty if it has none */
};

vf_status vf_dim_list_new(vf_dim_list **result, const char *name, int64_t length) {
  VF_REQUIRE(result);
  vf_dim_list *list = vf_allocate(sizeof *list);
  if (!list) return vf_blame(__func__, VF_ERR_NOMEM);
  list->length = VF_UNSIZED;
  (void)snprintf(list->name, sizeof list->name, "%s", name ? name : "");
  const vf_status status = length == VF_UNSIZED ? VF_OK : vf_dim_list_set_length(list, length);
  if (status == VF_OK)
    *result = list;
  else
    vf_free(list);
  return vf_blame(__func__, status);
}

void vf_reset_dim_list(vf_dim_list *list) {
  if (!list) return;
  for (int i = 0; i < list->length; i++) vf_dim_release(list->dims[i]);
  list->length = VF_UNSIZED;
}

void vf_dim_list_release(vf_dim_list *list) {
  vf_reset_dim_list(list);
  vf_free(list);
}

/* The dims of the list "rest" are "rest0", "rest1" and so on. */
static vf_status add_dim(vf_dim_list *list) {
  char name[sizeof list->name + 16];
  (void)snprintf(name, sizeof name, "%s%d", list->name, list->length);
  VF_TRY(vf_dim_new(&list->dims[list->length], list->name[0] ? name : NULL, VF_UNSIZED));
  list->length++;
  return VF_OK;
}

vf_status vf_dim_list_set_length(vf_dim_list *list, int64_t length) {
  VF_REQUIRE(list);
  if (length < 0 || length > VF_MAX_RANK)
    return vf_error(VF_ERR_ARGUMENT, "a dim list's length is %" PRId64 ", but must be in [0, %d]",
                    length, VF_MAX_RANK);
  if (list->length == length) return VF_OK;
  if (list->length != VF_UNSIZED)
    return vf_error(VF_ERR_DIM_BIND, "the dim list has %d dims, and cannot be bound to %" PRId64,
                    list->length, length);
  vf_status status = VF_OK;
  for (list->length = 0; list->length < length && status == VF_OK;) status = add_dim(list);
  if (status != VF_OK) vf_reset_dim_list(list);
  return status;
}

vf_dims vf_dim_list_dims(const vf_dim_list *list) {
  return list ? vf_dims_of(list->dims, list->length) : vf_dims_of(NULL, VF_UNSIZED);
}
