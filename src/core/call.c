#include "core/call.h"

#include "core/error.h"

vf_status vf_fail(vf_call *call, vf_status status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vf_set_message_v(format, arguments);
  va_end(arguments);
  return call ? vf_blame(call->name, status) : status;
}

int64_t *vf_carried(vf_call *call) { return call ? call->carried : NULL; }
