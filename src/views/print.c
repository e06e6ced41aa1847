#include "views/print.h"

#include <inttypes.h>

/* Captured axes are always positions. */
static void print_list(vf_text *text, vf_type type, vf_value value) {
  const int64_t count = type == VF_TYPE_INTS     ? value.ints.count
                        : type == VF_TYPE_FLOATS ? value.floats.count
                                                 : value.axes.count;
  vf_text_add(text, count < 0 ? "None" : "(");
  for (int64_t i = 0; i < count; i++) {
    vf_text_add(text, "%s", i ? ", " : "");
    if (type == VF_TYPE_FLOATS)
      vf_text_add_real(text, value.floats.items[i]);
    else
      vf_text_add(text, "%" PRId64,
                  type == VF_TYPE_INTS ? value.ints.items[i] : value.axes.items[i].position);
  }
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

void vf_print_argument(vf_text *text, const vf_param_info *param, vf_value value) {
  const vf_type type =
      param->optional && param->type <= VF_TYPE_BOOL ? VF_TYPE_SCALAR : param->type;
  vf_text_add(text, "%s=", param->name);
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
