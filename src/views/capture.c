/* What generated closures use to copy and to print their arguments. */
#include <inttypes.h>
#include <string.h>
#include <viewfold/engine.h>

#include "core/memory.h"
#include "core/text.h"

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

/* Captured axes are always positions. */
static void print_list(vf_text *text, vf_type type, vf_value value) {
  const int64_t count = type == VF_TYPE_INTS ? value.ints.count : value.axes.count;
  vf_text_add(text, count < 0 ? "None" : "(");
  for (int64_t i = 0; i < count; i++)
    vf_text_add(text, "%s%" PRId64, i ? ", " : "",
                type == VF_TYPE_INTS ? value.ints.items[i] : value.axes.items[i].position);
  if (count >= 0) vf_text_add(text, count == 1 ? ",)" : ")");
}

static void print_quoted(vf_text *text, const char *value) {
  vf_text_add(text, value ? "\"" : "None");
  for (const char *c = value; c && *c; c++) {
    if ((unsigned char)*c < ' ')
      vf_text_add(text, "\\x%02x", (unsigned)*c);
    else
      vf_text_add(text, "%s%c", *c == '"' || *c == '\\' ? "\\" : "", *c);
  }
  if (value) vf_text_add(text, "\"");
}

void vf_engine_print_argument(vf_text *text, const char *label, vf_type type, vf_value value) {
  vf_text_add(text, "%s", label);
  switch (type) {
  case VF_TYPE_INT: vf_text_add_scalar(text, vf_scalar_int(value.integer)); break;
  case VF_TYPE_FLOAT: vf_text_add_real(text, value.real); break;
  case VF_TYPE_BOOL: vf_text_add_scalar(text, vf_scalar_bool(value.boolean)); break;
  case VF_TYPE_SCALAR: vf_text_add_scalar(text, value.scalar); break;
  case VF_TYPE_STR: print_quoted(text, value.text); break;
  case VF_TYPE_DTYPE: print_quoted(text, vf_dtype_name(value.dtype)); break;
  case VF_TYPE_DIM:
    vf_text_add_scalar(
        text, value.axis.kind == VF_AXIS_FLATTEN ? VF_NONE : vf_scalar_int(value.axis.position));
    break;
  default: print_list(text, type, value);
  }
}
