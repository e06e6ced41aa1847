/* A tensor as text: a heading, and nested lists of aligned numbers. */
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <viewfold/io.h>

#include "core/error.h"
#include "core/memory.h"
#include "core/text.h"
#include "io/excerpt.h"
#include "labels/stored.h"

#define LINE_WIDTH 80
#define MAX_DECIMALS 4

/* The format that all numbers of one tensor share. */
typedef struct style {
  bool scientific;
  int decimals, width;
} style;

static vf_shown show_number(vf_scalar value, style s) {
  if (value.kind != VF_SCALAR_FLOAT || !isfinite(value.real)) return vf_show_scalar(value);
  char digits[64];
  (void)snprintf(digits, sizeof digits, s.scientific ? "%.*e" : "%.*f", s.decimals, value.real);
  /* The locale's decimal point, which may be several bytes long, is replaced by a full stop. */
  const int whole = (int)strspn(digits, "-0123456789");
  const char *fraction = digits + whole + strcspn(digits + whole, "0123456789");
  vf_shown shown;
  (void)snprintf(shown.text, sizeof shown.text, "%.*s.%s", whole, digits, fraction);
  return shown;
}

static bool needs_exponent(vf_scalar value) {
  if (value.kind != VF_SCALAR_FLOAT || !isfinite(value.real) || value.real == 0) return false;
  return fabs(value.real) < 1e-3 || fabs(value.real) >= 1e8;
}

static int decimals_needed(vf_scalar value, bool scientific) {
  const vf_shown shown = show_number(value, (style){scientific, MAX_DECIMALS, 0});
  const char *point = strchr(shown.text, '.');
  int decimals = point ? MAX_DECIMALS : 0;
  while (decimals > 1 && point[decimals] == '0') decimals--;
  return decimals;
}

static style choose_style(const vf_excerpt *e) {
  style s = {false, 1, 0};
  for (int64_t i = 0; i < e->count; i++) s.scientific |= needs_exponent(vf_excerpt_item(e, i));
  for (int64_t i = 0; i < e->count; i++)
    s.decimals = (int)vf_greater(s.decimals, decimals_needed(vf_excerpt_item(e, i), s.scientific));
  for (int64_t i = 0; i < e->count; i++)
    s.width = (int)vf_greater(s.width, (int)strlen(show_number(vf_excerpt_item(e, i), s).text));
  return s;
}

typedef struct printer {
  vf_text *text;
  const vf_excerpt *excerpt;
  style style;
  int64_t next;      /* element of the excerpt */
  size_t line_start; /* in the text */
} printer;

/* Numbers share a line while they fit. Each row starts a line, and a blank line parts matrices. */
static void add_separator(printer *p, int axis) {
  const int inner_axes = p->excerpt->tensor->rank - 1 - axis;
  const size_t end = p->text->length - p->line_start + strlen(", ],") + (size_t)p->style.width;
  if (inner_axes == 0 && end <= LINE_WIDTH) {
    vf_text_add(p->text, ", ");
    return;
  }
  vf_text_add(p->text, inner_axes > 1 ? ",\n\n" : ",\n");
  p->line_start = p->text->length;
  vf_text_add(p->text, "%*s", axis + 1, "");
}

static void add_entry(printer *p, int axis) {
  const vf_excerpt *e = p->excerpt;
  if (axis == e->tensor->rank) {
    const vf_shown number = show_number(vf_excerpt_item(e, p->next++), p->style);
    vf_text_add(p->text, "%*s", p->style.width, number.text);
    return;
  }
  const int64_t shown = e->head[axis] + e->tail[axis];
  const bool has_gap = shown < e->tensor->sizes[axis];
  vf_text_add(p->text, "[");
  for (int64_t i = 0; i < shown + has_gap; i++) {
    if (i > 0) add_separator(p, axis);
    if (i == e->head[axis])
      vf_text_add(p->text, "...");
    else
      add_entry(p, axis + 1);
  }
  vf_text_add(p->text, "]");
}

static void add_heading(vf_text *text, const vf_tensor *tensor) {
  vf_text_add(text, "%s", vf_dtype_name(tensor->dtype));
  vf_text_add_labelled_shape(text, tensor);
}

/* `excerpt` is NULL if the elements cannot be read, as on the meta back end. */
static size_t render(vf_text text, const vf_tensor *tensor, const vf_excerpt *excerpt) {
  add_heading(&text, tensor);
  if (excerpt && excerpt->count > 0) {
    vf_text_add(&text, "\n");
    add_entry(&(printer){&text, excerpt, choose_style(excerpt), 0, text.length}, 0);
  }
  return text.length;
}

size_t vf_format(const vf_tensor *tensor, char *buffer, size_t capacity) {
  const vf_text text = vf_text_in(buffer, buffer ? capacity : 0);
  if (!tensor) return 0;
  vf_excerpt excerpt;
  return render(text, tensor, vf_take_excerpt(&excerpt, tensor) == VF_OK ? &excerpt : NULL);
}

static vf_status print(const vf_tensor *tensor, FILE *stream) {
  vf_excerpt taken;
  const vf_status status = vf_take_excerpt(&taken, tensor);
  if (status != VF_OK && status != VF_ERR_UNSUPPORTED) return status;
  const vf_excerpt *excerpt = status == VF_OK ? &taken : NULL;
  const size_t bytes = render(vf_text_in(NULL, 0), tensor, excerpt) + 1;
  char *buffer = vf_allocate(bytes);
  if (!buffer) return VF_ERR_NOMEM;
  (void)render(vf_text_in(buffer, bytes), tensor, excerpt);
  const bool written = fprintf(stream, "%s\n", buffer) >= 0;
  vf_free(buffer);
  return written ? VF_OK : vf_error(VF_ERR_IO, "cannot write to the stream");
}

vf_status vf_print(const vf_tensor *tensor, FILE *stream) {
  VF_REQUIRE(tensor);
  VF_REQUIRE(stream);
  return vf_blame(__func__, print(tensor, stream));
}
