/* The parser of axis lists. What it accepts must print as text that parses to the same list. */
#include <inttypes.h>

#include "harness.h"

static void require_same(vf_axes a, vf_axes b) {
  REQUIRE(a.count == b.count);
  for (int64_t i = 0; i < a.count; i++) {
    REQUIRE(a.items[i].kind == b.items[i].kind);
    REQUIRE(a.items[i].kind == VF_AXIS_NAME ? strcmp(a.items[i].name, b.items[i].name) == 0
                                            : a.items[i].position == b.items[i].position);
  }
}

static void reparse(vf_axes axes) {
  char text[VF_MAX_RANK * 260] = "", *end = text;
  REQUIRE(axes.count >= 0 && axes.count <= VF_MAX_RANK);
  for (int64_t i = 0; i < axes.count; i++) {
    const char *comma = i ? " , " : "";
    end += axes.items[i].kind == VF_AXIS_NAME
               ? sprintf(end, "%s%s", comma, axes.items[i].name)
               : sprintf(end, "%s%" PRId64, comma, axes.items[i].position);
  }
  vf_axes again;
  REQUIRE(vf_parse_axes(&again, text) == VF_OK);
  require_same(axes, again);
  vf_axes_release(&again);
}

void fuzz(input *in) {
  vf_axes axes = VF_NO_AXES;
  char *text = strndup((const char *)in->bytes, in->count);
  const bool parsed = succeeded(vf_parse_axes(&axes, text));
  free(text);
  if (parsed) reparse(axes);
  REQUIRE(parsed || !axes.items);
  vf_axes_release(&axes);
}
