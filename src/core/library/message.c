/* Where the message is kept: each thread has its own. */
#include <stdio.h>
#include <string.h>

#include "core/error.h"

static _Thread_local char message[VF_MESSAGE_BYTES];
static _Thread_local unsigned message_serial;

const char *vf_last_error(void) { return message; }

unsigned vf_message_serial(void) { return message_serial; }

void vf_set_message_v(const char *format, va_list arguments) {
  char fresh[VF_MESSAGE_BYTES] = "";
  (void)vsnprintf(fresh, sizeof fresh, format, arguments);
  memcpy(message, fresh, sizeof fresh);
  message_serial++;
}
