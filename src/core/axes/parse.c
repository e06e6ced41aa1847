/* Axis lists as users type them: "0, -1, height". */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/axes/axes.h"
#include "core/axes/name.h"
#include "core/error.h"
#include "core/memory.h"

#define BLANKS " \t\r\n"

static vf_status parse_item(vf_axis *axis, char *item) {
  item += strspn(item, BLANKS);
  size_t length = strlen(item);
  while (length > 0 && strchr(BLANKS, item[length - 1])) item[--length] = '\0';
  if (length == 0) return vf_error(VF_ERR_AXIS, "an item of the list is empty");
  if (!strchr("+-0123456789", item[0])) {
    *axis = vf_axis_named(item);
    return vf_check_name(item, length);
  }
  char *end;
  errno = 0;
  *axis = vf_axis_at(strtoll(item, &end, 10));
  if (errno == 0 && *end == '\0') return VF_OK;
  return vf_error(VF_ERR_AXIS, "\"%.64s\" is neither a 64-bit integer nor a name", item);
}

static vf_status parse_list(vf_axes *result, const char *text) {
  int count = text[strspn(text, BLANKS)] != '\0';
  for (const char *c = text; (c = strchr(c, ',')); c++)
    if (++count > VF_MAX_RANK)
      return vf_error(VF_ERR_AXIS, "the list has more than %d items", VF_MAX_RANK);

  /* The names point into a copy of the text, which follows the items in the same block. */
  const size_t bytes = strlen(text) + 1;
  vf_axis *items = vf_allocate((size_t)count * sizeof *items + bytes);
  if (!items) return VF_ERR_NOMEM;
  char *item = memcpy(items + count, text, bytes);
  vf_status status = VF_OK;
  for (int i = 0; i < count && status == VF_OK; i++) {
    const size_t length = strcspn(item, ",");
    item[length] = '\0';
    status = parse_item(&items[i], item);
    item += length + 1;
  }
  if (status == VF_OK)
    *result = vf_axes_of(items, count);
  else
    vf_free(items);
  return status;
}

vf_status vf_parse_axes(vf_axes *result, const char *text) {
  VF_REQUIRE(result);
  VF_REQUIRE(text);
  return vf_blame(__func__, parse_list(result, text));
}

void vf_axes_release(vf_axes *parsed) {
  if (!parsed) return;
  vf_free(parsed->items);
  *parsed = VF_NO_AXES;
}
