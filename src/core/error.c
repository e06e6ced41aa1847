#include "core/error.h"

#include <string.h>

void vf_set_message(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vf_set_message_v(format, arguments);
  va_end(arguments);
}

void vf_prefix_message(const char *name) {
  const char *last = vf_last_error();
  const size_t length = strlen(name);
  if (strncmp(last, name, length) == 0 && last[length] == ':') return;
  vf_set_message("%s: %s", name, last);
}

vf_status vf_explain(vf_status status, unsigned serial) {
  if (status == VF_OK || serial != vf_message_serial()) return status;
  const char *name = vf_status_name(status);
  return vf_error(status, "the kernel failed with %s and no message", name ? name : "a bad status");
}

const char *vf_status_name(vf_status status) {
#define NAMED(status) [status] = #status
  static const char *const names[] = {
      NAMED(VF_OK),           NAMED(VF_ERR_AXIS),         NAMED(VF_ERR_INDEX),
      NAMED(VF_ERR_SHAPE),    NAMED(VF_ERR_DTYPE),        NAMED(VF_ERR_NAME),
      NAMED(VF_ERR_DIM_BIND), NAMED(VF_ERR_DIM_MISMATCH), NAMED(VF_ERR_OVERLAP),
      NAMED(VF_ERR_READONLY), NAMED(VF_ERR_ARGUMENT),     NAMED(VF_ERR_UNSUPPORTED),
      NAMED(VF_ERR_NOMEM),    NAMED(VF_ERR_IO),           NAMED(VF_ERR_FORMAT),
      NAMED(VF_ERR_BACKEND)};
#undef NAMED
  return (unsigned)status < (unsigned)VF_COUNT(names) ? names[status] : NULL;
}
