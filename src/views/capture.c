/* What generated closures use to copy their arguments. */
#include <string.h>
#include <viewfold/engine.h>

#include "core/memory.h"

static vf_status copy_items(const void **copy, const void *items, int64_t count,
                            size_t item_bytes) {
  *copy = NULL;
  if (count <= 0) return VF_OK;
  void *memory = vf_allocate_array(count, item_bytes);
  if (!memory) return VF_ERR_NOMEM;
  *copy = memcpy(memory, items, (size_t)count * item_bytes);
  return VF_OK;
}

vf_status vf_engine_capture_ints(vf_ints *copy, vf_ints list) {
  const void *items;
  VF_TRY(copy_items(&items, list.items, list.count, sizeof *list.items));
  *copy = vf_ints_of(items, list.count);
  return VF_OK;
}

vf_status vf_engine_capture_floats(vf_floats *copy, vf_floats list) {
  const void *items;
  VF_TRY(copy_items(&items, list.items, list.count, sizeof *list.items));
  *copy = vf_floats_of(items, list.count);
  return VF_OK;
}

vf_status vf_engine_capture_axes(vf_axes *copy, vf_axes list) {
  const void *items;
  VF_TRY(copy_items(&items, list.items, list.count, sizeof *list.items));
  *copy = vf_axes_of(items, list.count);
  return VF_OK;
}

vf_status vf_engine_capture_text(const char **copy, const char *text) {
  const void *bytes;
  VF_TRY(copy_items(&bytes, text, text ? (int64_t)strlen(text) + 1 : 0, 1));
  *copy = bytes;
  return VF_OK;
}

void vf_engine_free_captured(const void *memory) { vf_free(memory); }
