/* The per-thread message behind vf_last_error. */
#ifndef VF_CORE_ERROR_H
#define VF_CORE_ERROR_H

#include <stdarg.h>

#include "core/common.h"

#define VF_MESSAGE_BYTES 1024

/* Both may quote vf_last_error() among their arguments. */
VF_INTERNAL VF_COLD void vf_set_message(const char *format, ...) VF_PRINTF(1, 2);
VF_INTERNAL VF_COLD void vf_set_message_v(const char *format, va_list arguments) VF_PRINTF(1, 0);

/* `return vf_error(status, format, ...)`. A macro, so that analysers see the status. */
#define vf_error(status, ...) (vf_set_message(__VA_ARGS__), (status))

/* Refuses a NULL argument of a public function. */
#define VF_REQUIRE(pointer)                                                                 \
  do {                                                                                      \
    if (!(pointer)) return vf_error(VF_ERR_ARGUMENT, "%s: %s is NULL", __func__, #pointer); \
  } while (0)

VF_INTERNAL VF_COLD void vf_prefix_message(const char *name);

/* Passes a status on and, if it is a failure, makes its message start with "name: ". Inner layers
 * say what went wrong, and the entry point that the user called adds where. */
static inline vf_status vf_blame(const char *name, vf_status status) {
  if (status != VF_OK) vf_prefix_message(name);
  return status;
}

/* Goes up whenever this thread sets a message. */
VF_INTERNAL unsigned vf_message_serial(void);

/* Passes on the status of users' code, and gives it a message if none was set since `serial`. */
VF_INTERNAL vf_status vf_explain(vf_status status, unsigned serial);

#endif
