<|
The helpers that make, invert and print closures.
|>
vfm_shared(closure_of, <|static vfm_public(closure) vf_closure_of(int kind) {
  vfm_public(closure) closure;
  memset(&closure, 0, sizeof closure);
  closure.kind = kind;
  return closure;
}|>)

vfm_shared(can_return, <|/* Whether steps along the axes from `axis` on can lead back over a distance, with at least one step
 * taken in all. Those axes reach as far as `span`. Their strides are positive and descend, so only
 * axes that interleave leave more than one number of steps to try. */
static bool vf_can_return(const vfm_geometry *g, int axis, int64_t distance, int64_t span, bool has_moved) {
  if (axis == g->rank) return has_moved && distance == 0;
  const int64_t stride = g->strides[axis], most = g->sizes[axis] - 1, rest = span - most * stride;
  const int64_t first = (distance - rest) / stride, last = (distance + rest) / stride;
  for (int64_t steps = first < -most ? -most : first; steps <= last && steps <= most; steps++)
    if (vf_can_return(g, axis + 1, distance - steps * stride, rest, has_moved || steps != 0))
      return true;
  return false;
}|>)

vfm_shared(overlaps_itself, <|static bool vf_overlaps_itself(const vfm_geometry *g) {
  vfm_geometry sorted = *g;
  int64_t span = 0;
  if (vfm_public(extent)(g) == 0) return false;
  sorted.rank = 0;
  for (int i = 0; i < g->rank; i++) {
    if (g->sizes[i] == 1) continue;
    const int64_t stride = g->strides[i] < 0 ? -g->strides[i] : g->strides[i];
    int place = 0;
    if (stride == 0) return true;
    while (place < sorted.rank && sorted.strides[place] > stride) place++;
    vfm_(insert_axis)(&sorted, place, g->sizes[i], stride);
    span += (g->sizes[i] - 1) * stride;
  }
  return vfm_(can_return)(&sorted, 0, 0, span, false);
}|>)

vfm_shared(text, <|/* `length` goes on counting when the buffer is full. */
typedef struct vf_text {
  char *buffer;
  size_t size, length;
} vf_text;|>)

vfm_shared(print, <|static void vf_print(vfm_(text) *text, const char *format, ...) {
  const size_t room = text->length < text->size ? text->size - text->length : 0;
  va_list values;
  va_start(values, format);
  text->length += (size_t)vsnprintf(room ? text->buffer + text->length : NULL, room, format, values);
  va_end(values);
}|>)

vfm_shared(print_int, <|static void vf_print_int(vfm_(text) *text, const char *label, int64_t value) {
  vfm_(print)(text, value == vfm_public(NONE) ? "%sNone" : "%s%lld", label, (long long)value);
}|>)

vfm_shared(print_bool, <|static void vf_print_bool(vfm_(text) *text, const char *label, bool value) {
  vfm_(print)(text, "%s%s", label, value ? "True" : "False");
}|>)

vfm_shared(print_float, <|static void vf_print_float(vfm_(text) *text, const char *label, double value) {
  vfm_(print)(text, "%s%.17g", label, value);
}|>)

vfm_shared(print_str, <|static void vf_print_str(vfm_(text) *text, const char *label, const char *value) {
  vfm_(print)(text, value ? "%s\"%s\"" : "%s%s", label, value ? value : "None");
}|>)

vfm_shared(print_scalar, <|static void vf_print_scalar(vfm_(text) *text, const char *label, vfm_public(scalar) value) {
  if (value.kind == vfm_public(SCALAR_FLOAT)) vfm_(print_float)(text, label, value.real);
  else vfm_(print_int)(text, label, value.kind == vfm_public(SCALAR_INT) ? value.integer : vfm_public(NONE));
}|>)

<|
vfm_list_printer(TYPE, ITEM)
|>
m4_define(<|vfm_list_printer|>,
<|static void vf_print_$1(vfm_(text) *text, const char *label, vfm_public($1) list) {
  vfm_(print)(text, "%s%s", label, list.count < 0 ? "None" : "(");
  for (int i = 0; i < list.count && i < vfm_public(MAX_ITEMS); i++)
    vfm_(print_$2)(text, i > 0 ? ", " : "", list.items[i]);
  if (list.count >= 0) vf_print(text, "%s)", list.count == 1 ? "," : "");
}|>)
vfm_shared(print_ints, <|vfm_list_printer(ints, int)|>)
vfm_shared(print_floats, <|vfm_list_printer(floats, float)|>)
