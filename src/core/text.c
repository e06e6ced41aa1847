#include "core/text.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

vf_text vf_text_in(char *buffer, size_t capacity) {
  if (capacity > 0) buffer[0] = '\0';
  return (vf_text){buffer, capacity, 0};
}

void vf_text_add(vf_text *text, const char *format, ...) {
  const size_t room = text->length < text->capacity ? text->capacity - text->length : 0;
  va_list arguments;
  va_start(arguments, format);
  const int added = vsnprintf(room ? text->buffer + text->length : NULL, room, format, arguments);
  va_end(arguments);
  if (added > 0) text->length += (size_t)added;
}

void vf_text_add_real(vf_text *text, double value) {
  if (!isfinite(value)) {
    vf_text_add(text, "%s", isnan(value) ? "nan" : value < 0 ? "-inf" : "inf");
    return;
  }
  char digits[40];
  for (int precision = DBL_DIG; precision <= DBL_DECIMAL_DIG; precision++) {
    (void)snprintf(digits, sizeof digits, "%.*g", precision, value);
    if (strtod(digits, NULL) == value) break;
  }
  /* Whatever follows the whole part, up to the next digit or exponent, is the locale's point. */
  const int whole = (int)strspn(digits, "-0123456789");
  const char *rest = digits + whole + strcspn(digits + whole, "0123456789e");
  vf_text_add(text, "%.*s%s%s", whole, digits, *rest == 'e' ? "" : ".", *rest ? rest : "0");
}

void vf_text_add_scalar(vf_text *text, vf_scalar value) {
  switch (value.kind) {
  case VF_SCALAR_BOOL: vf_text_add(text, "%s", value.integer ? "True" : "False"); break;
  case VF_SCALAR_INT: vf_text_add(text, "%" PRId64, value.integer); break;
  case VF_SCALAR_UINT: vf_text_add(text, "%" PRIu64, value.large); break;
  case VF_SCALAR_FLOAT: vf_text_add_real(text, value.real); break;
  default: vf_text_add(text, "None");
  }
}

void vf_text_add_ints(vf_text *text, vf_ints list) {
  vf_text_add(text, "[");
  for (int64_t i = 0; i < list.count; i++)
    vf_text_add(text, "%s%" PRId64, i ? ", " : "", list.items[i]);
  vf_text_add(text, "]");
}

vf_shown vf_show_ints(vf_ints list) {
  vf_shown shown;
  vf_text text = vf_text_in(shown.text, sizeof shown.text);
  vf_text_add_ints(&text, list);
  if (text.length >= text.capacity) memcpy(shown.text + text.capacity - 5, "...]", 5);
  return shown;
}

vf_shown vf_show_scalar(vf_scalar value) {
  vf_shown shown;
  vf_text text = vf_text_in(shown.text, sizeof shown.text);
  vf_text_add_scalar(&text, value);
  return shown;
}
