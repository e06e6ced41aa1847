<|
Sizes and strides: the public types, and the helpers that views and wrappers are made of.

vfm_geometry, vfm_ints, vfm_tensor_type  those types' names
vfm_geometry_types                       the header's text for them, and its #include of the adapter
|>
m4_define(<|vfm_geometry|>, <|vfm_public(geometry)|>)
m4_define(<|vfm_ints|>, <|vfm_public(ints)|>)
m4_define(<|vfm_tensor_type|>, <|vfm_plain(tensor)|>)

m4_define(<|vfm_geometry_types|>,
<|#ifndef vfm_public(MAX_RANK)
#define vfm_public(MAX_RANK) 8
#endif

#ifndef vfm_public(MAX_ITEMS)
#define vfm_public(MAX_ITEMS) (2 * vfm_public(MAX_RANK))
#define vfm_public(NONE) INT64_MIN /* an optional integer or dim that is left out */

/* Where a tensor's elements lie. Strides count elements, and so does the offset, from the start of
 * the storage. */
typedef struct vfm_geometry {
  int rank;
  int64_t sizes[vfm_public(MAX_RANK)], strides[vfm_public(MAX_RANK)], offset;
} vfm_geometry;

/* A list holds its items. A count of -1 stands for all axes, or for an optional list left out. */
typedef struct vfm_ints {
  int count;
  int64_t items[vfm_public(MAX_ITEMS)];
} vfm_ints;

#ifndef __cplusplus
#define vfm_public(INTS)(...) \
  ((vfm_ints){sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t), {__VA_ARGS__}})
#define vfm_public(ALL_AXES) ((vfm_ints){-1, {0}})
#endif

/* Gives g the strides and the offset of a new tensor of its sizes. */
static inline void vfm_public(row_major)(vfm_geometry *g) {
  uint64_t stride = 1;
  for (int i = g->rank - 1; i >= 0; i--) {
    g->strides[i] = (int64_t)stride;
    if (g->sizes[i] > 1) stride *= (uint64_t)g->sizes[i];
  }
  g->offset = 0;
}

/* How many elements a storage needs to hold g. It is -1 if none can. */
static inline int64_t vfm_public(extent)(const vfm_geometry *g) {
  int64_t count = 1, lowest = g->offset, highest = g->offset;
  bool is_empty = false;
  if (g->rank < 0 || g->rank > vfm_public(MAX_RANK) || g->offset < 0) return -1;
  for (int i = 0; i < g->rank; i++) {
    if (g->sizes[i] < 0 || g->sizes[i] > INT64_MAX / count) return -1;
    if (g->sizes[i] == 0) is_empty = true;
    if (g->sizes[i] > 0) count *= g->sizes[i];
  }
  if (is_empty) return 0;
  for (int i = 0; i < g->rank; i++) {
    const int64_t steps = g->sizes[i] - 1, stride = g->strides[i];
    if (steps == 0) continue;
    if (stride < -(lowest / steps) || stride > (INT64_MAX - highest) / steps) return -1;
    *(stride < 0 ? &lowest : &highest) += steps * stride;
  }
  return highest < INT64_MAX ? highest + 1 : -1;
}
#endif

vfm_if(vfm_plain(has_floats), <|#ifndef vfm_public(HAS_FLOATS)
#define vfm_public(HAS_FLOATS)
typedef struct vfm_public(floats) {
  int count;
  double items[vfm_public(MAX_ITEMS)];
} vfm_public(floats);
#endif|>)

vfm_if(vfm_plain(has_scalars), <|#ifndef vfm_public(HAS_SCALARS)
#define vfm_public(HAS_SCALARS)
enum { vfm_public(SCALAR_NONE), vfm_public(SCALAR_INT), vfm_public(SCALAR_FLOAT) };

/* A number, in the member that its kind names. */
typedef struct vfm_public(scalar) {
  int kind;
  int64_t integer;
  double real;
} vfm_public(scalar);
#endif|>)

vfm_if(vfm_plain(tensor), <|/* The adapter declares your tensors, and these. They return 0, or a status that the call passes on.
 *   int vfm_public(geometry_of)(vfm_geometry *g, const vfm_tensor_type *tensor);
vfm_if(vfm_plain(views), <| *   int vfm_public(view_of)(vfm_tensor_type *view, const vfm_tensor_type *base, const vfm_geometry *g);
|>) */
#include "vfm_plain(adapter)"|>)|>)

vfm_shared(TRY, <|#define VF_TRY(call)                      \
  do {                                    \
    const int vf_status = (call);         \
    if (vf_status != 0) return vf_status; \
  } while (0)|>)

vfm_shared(wrapping_plus, <|/* Strides overflow only along an axis on which no step is taken. */
static int64_t vf_wrapping_plus(int64_t a, int64_t b) { return (int64_t)((uint64_t)a + (uint64_t)b); }|>)

vfm_shared(wrapping_times, <|/* A stride overflows only along an axis on which no step is taken. */
static int64_t vf_wrapping_times(int64_t a, int64_t b) { return (int64_t)((uint64_t)a * (uint64_t)b); }|>)

vfm_shared(magnitude, <|static uint64_t vf_magnitude(int64_t a) { return a < 0 ? 0 - (uint64_t)a : (uint64_t)a; }|>)

<|
Whole geometries.
|>
vfm_shared(copy_checked, <|/* A huge stride that is never taken becomes 0, so that it can be turned into bytes. A tensor of
 * rank 0 takes the dims 0 and -1, as if it had one axis of size 1. */
static int vf_copy_checked(vfm_geometry *to, const vfm_geometry *from) {
  if (!to || !from) return vfm_status(ERR_ARGUMENT);
  const int64_t extent = vfm_public(extent)(from);
  if (extent < 0) return vfm_status(ERR_SHAPE);
  *to = *from;
  for (int i = 0; i < to->rank; i++)
    if ((extent == 0 || to->sizes[i] == 1) && vfm_(magnitude)(to->strides[i]) >> 56)
      to->strides[i] = 0;
  if (to->rank == 0) to->sizes[0] = to->strides[0] = 1;
  return vfm_status(OK);
}|>)

vfm_shared(describe, <|static int vf_describe(vfm_geometry *g, const vfm_tensor_type *tensor) {
  if (!tensor) return vfm_status(ERR_ARGUMENT);
  memset(g, 0, sizeof *g);
  vfm_(TRY)(vfm_public(geometry_of)(g, tensor));
  return vfm_(copy_checked)(g, g);
}|>)

vfm_shared(describe_optional, <|/* A tensor that is left out acts as a number. */
static int vf_describe_optional(vfm_geometry *g, const vfm_tensor_type *tensor) {
  memset(g, 0, sizeof *g);
  return tensor ? vfm_(describe)(g, tensor) : vfm_status(OK);
}|>)

vfm_shared(count_elements, <|static int64_t vf_count_elements(const vfm_geometry *g) {
  int64_t count = 1;
  for (int i = 0; i < g->rank; i++) count *= g->sizes[i];
  return count;
}|>)

vfm_shared(same_sizes, <|static bool vf_same_sizes(const vfm_geometry *a, vfm_geometry b) {
  return a->rank == b.rank && memcmp(a->sizes, b.sizes, (size_t)b.rank * sizeof *b.sizes) == 0;
}|>)

vfm_shared(lay_out, <|static int vf_lay_out(vfm_geometry *g) {
  if (g->rank < 0 || g->rank > vfm_public(MAX_RANK)) return vfm_status(ERR_SHAPE);
  vfm_public(row_major)(g);
  return vfm_public(extent)(g) < 0 ? vfm_status(ERR_SHAPE) : vfm_status(OK);
}|>)

vfm_shared(broadcast, <|static int vf_broadcast(vfm_geometry *g, const vfm_geometry *other) {
  const int rank = g->rank > other->rank ? g->rank : other->rank;
  for (int i = 1; i <= rank; i++) {
    const int64_t a = i <= g->rank ? g->sizes[g->rank - i] : 1;
    const int64_t b = i <= other->rank ? other->sizes[other->rank - i] : 1;
    if (a != b && a != 1 && b != 1) return vfm_status(ERR_SHAPE);
    g->sizes[rank - i] = a == 1 ? b : a;
  }
  g->rank = rank;
  return vfm_(lay_out)(g);
}|>)

<|
Edits of one axis.
|>
vfm_shared(drop_axis, <|static int vf_drop_axis(vfm_geometry *g, int64_t axis) {
  if (axis >= g->rank) return vfm_status(ERR_AXIS);
  for (g->rank--; axis < g->rank; axis++) {
    g->sizes[axis] = g->sizes[axis + 1];
    g->strides[axis] = g->strides[axis + 1];
  }
  return vfm_status(OK);
}|>)

vfm_shared(insert_axis, <|static int vf_insert_axis(vfm_geometry *g, int64_t axis, int64_t size, int64_t stride) {
  if (g->rank >= vfm_public(MAX_RANK)) return vfm_status(ERR_SHAPE);
  for (int i = g->rank++; i > axis; i--) {
    g->sizes[i] = g->sizes[i - 1];
    g->strides[i] = g->strides[i - 1];
  }
  g->sizes[axis] = size;
  g->strides[axis] = stride;
  return vfm_status(OK);
}|>)

vfm_shared(slice_axis, <|/* Keeps count elements, which must be within the axis. An empty view has no first element, so its
 * offset stays if it would leave the storage. */
static int vf_slice_axis(vfm_geometry *g, int64_t axis, int64_t start, int64_t count, int64_t step) {
  if (axis >= g->rank) return vfm_status(ERR_AXIS);
  const int64_t skipped = vfm_(integer_times)(start < 0 ? 0 : start, g->strides[axis]);
  const int64_t offset = vfm_(integer_plus)(g->offset, skipped);
  const int64_t stride = vf_integer_times(g->strides[axis], step);
  if (offset >= 0) g->offset = offset;
  if (stride != VF_NO_INTEGER) g->strides[axis] = stride;
  g->sizes[axis] = count;
  return vfm_status(OK);
}|>)

<|
Arguments.
|>
vfm_shared(take_dim, <|/* A negative dim counts from the end. */
static int vf_take_dim(int64_t *dim, int rank) {
  const int bound = rank > 0 ? rank : 1;
  if (*dim < -bound || *dim >= bound) return vfm_status(ERR_AXIS);
  if (*dim < 0) *dim += bound;
  return vfm_status(OK);
}|>)

vfm_shared(take_dims, <|static int vf_take_dims(vfm_ints *dims, int rank, bool may_repeat) {
  if (dims->count < -1 || dims->count > vfm_public(MAX_ITEMS)) return vfm_status(ERR_ARGUMENT);
  if (rank > vfm_public(MAX_ITEMS)) return vfm_status(ERR_AXIS);
  if (dims->count == -1)
    for (dims->count = 0; dims->count < rank; dims->count++) dims->items[dims->count] = dims->count;
  for (int i = 0; i < dims->count; i++) {
    vfm_(TRY)(vfm_(take_dim)(&dims->items[i], rank));
    for (int j = 0; j < i && !may_repeat; j++)
      if (dims->items[j] == dims->items[i]) return vfm_status(ERR_AXIS);
  }
  if (rank == 0) dims->count = 0;
  return vfm_status(OK);
}|>)

vfm_shared(ints_within, <|static bool vf_ints_within(const vfm_ints *list, int64_t low, int64_t high) {
  for (int i = 0; i < list->count; i++)
    if (list->items[i] < low || list->items[i] > high) return false;
  return true;
}|>)

vfm_shared(floats_within, <|static bool vf_floats_within(const vfm_public(floats) *list, double low, double high) {
  for (int i = 0; i < list->count; i++)
    if (!(list->items[i] >= low && list->items[i] <= high)) return false;
  return true;
}|>)

vfm_shared(scalar_within, <|static bool vf_scalar_within(const vfm_public(scalar) *number, double low, double high) {
  const double value = number->kind == vfm_public(SCALAR_INT) ? (double)number->integer : number->real;
  return number->kind == vfm_public(SCALAR_NONE) || (value >= low && value <= high);
}|>)

<|
The lanes of an op with a dim of its own.
|>
vfm_shared(lanes, <|/* The axes that an op works along. A lane has `size` elements going in, and `length` coming out. */
typedef struct vf_lanes {
  bool has_axis[vfm_public(MAX_RANK)], is_flat;
  int64_t size, length;
} vf_lanes;|>)

vfm_shared(lanes_along, <|static vfm_(lanes) vf_lanes_along(const vfm_geometry *input, const int64_t *axes, int count) {
  vf_lanes lanes = {{false}, false, 1, 1};
  for (int i = 0; i < count; i++) {
    lanes.has_axis[axes[i]] = true;
    lanes.size *= input->sizes[axes[i]];
  }
  lanes.length = lanes.size;
  return lanes;
}|>)

vfm_shared(single_dim, <|/* Without a dim, all elements are one lane. */
static int vf_single_dim(vfm_(lanes) *lanes, int64_t *dim, const vfm_geometry *input) {
  int64_t all[vfm_public(MAX_RANK)];
  const bool is_flat = *dim == vfm_public(NONE);
  if (!is_flat) vfm_(TRY)(vfm_(take_dim)(dim, input->rank));
  for (int i = 0; i < vfm_public(MAX_RANK); i++) all[i] = i;
  *lanes = vfm_(lanes_along)(input, is_flat ? all : dim, is_flat ? input->rank : input->rank > 0);
  lanes->is_flat = is_flat;
  return vfm_status(OK);
}|>)

vfm_shared(several_dims, <|static int vf_several_dims(vfm_(lanes) *lanes, vfm_ints *dim, const vfm_geometry *input) {
  vfm_(TRY)(vfm_(take_dims)(dim, input->rank, false));
  *lanes = vfm_(lanes_along)(input, dim->items, dim->count);
  return vfm_status(OK);
}|>)

vfm_shared(per_lane, <|/* The shape of a tensor with one value for each lane. */
static vfm_geometry vf_per_lane(const vfm_geometry *input, const vfm_(lanes) *lanes, bool keepdim) {
  vfm_geometry g = *input;
  g.rank = 0;
  for (int i = 0; i < input->rank; i++)
    if (keepdim || !lanes->has_axis[i])
      g.sizes[g.rank++] = lanes->has_axis[i] ? 1 : input->sizes[i];
  return g;
}|>)

vfm_shared(is_per_lane, <|static bool vf_is_per_lane(const vfm_geometry *g, const vfm_geometry *input, const vfm_(lanes) *lanes) {
  return vfm_(same_sizes)(g, vfm_(per_lane)(input, lanes, g->rank == input->rank));
}|>)

vfm_shared(per_element, <|/* The shape of a tensor that has whole lanes. */
static vfm_geometry vf_per_element(const vfm_geometry *input, const vfm_(lanes) *lanes) {
  vfm_geometry g = *input;
  for (int i = 0; i < g.rank && lanes->length != lanes->size; i++)
    if (lanes->has_axis[i]) g.sizes[i] = lanes->length;
  if (lanes->is_flat || (g.rank == 0 && lanes->length != 1)) {
    g.rank = 1;
    g.sizes[0] = lanes->length;
  }
  return g;
}|>)

vfm_shared(flatten_sizes, <|static void vf_flatten_sizes(vfm_geometry *g) {
  g->sizes[0] = vfm_(count_elements)(g);
  g->rank = 1;
  vfm_public(row_major)(g);
}|>)

<|
Named axes.
|>
vfm_shared(axis, <|/* A named axis. Its size is -1 until it is known. */
typedef struct vf_axis {
  int64_t size, base_stride, stride;
} vf_axis;|>)

vfm_shared(leading_axes, <|/* The axes in front of those that a tensor's brackets name. */
static int vf_leading_axes(vfm_geometry *leading, const vfm_geometry *g, int named) {
  *leading = *g;
  leading->rank -= named;
  return leading->rank < 0 ? vfm_status(ERR_SHAPE) : vfm_status(OK);
}|>)

vfm_shared(set_size, <|static int vf_set_size(vfm_(axis) *axis, int64_t value) {
  const int64_t size = vfm_(length_of)(value);
  if (size < 0) return vfm_status(ERR_ARGUMENT);
  if (axis->size >= 0 && axis->size != size) return vfm_status(ERR_SHAPE);
  axis->size = size;
  return vfm_status(OK);
}|>)

vfm_shared(split_size, <|/* Finds one factor of a size from the product of the others. */
static int vf_split_size(vfm_(axis) *axis, int64_t size, int64_t others) {
  if (size != 0 && (others <= 0 || size % others != 0)) return vfm_status(ERR_SHAPE);
  axis->size = size == 0 ? 0 : size / others;
  return vfm_status(OK);
}|>)

vfm_shared(term, <|typedef struct vf_term {
  vfm_(axis) *axis;
  int64_t slope;
} vf_term;|>)

vfm_shared(place_axis, <|/* Reads an axis of the base at start plus the sum of some terms, each a slope times an axis of the
 * view. A position is not checked if it goes along an empty axis. */
static int vf_place_axis(int64_t *offset, const vfm_(axis) *base, int64_t start, const vfm_(term) *terms, int count) {
  int64_t lowest = start, highest = start;
  bool is_empty = false;
  for (const vf_term *term = terms; count > 0; count--, term++) {
    const int64_t span = vfm_(integer_times)(term->slope, term->axis->size - 1);
    int64_t *end = span < 0 ? &lowest : &highest;
    *end = vfm_(integer_plus)(*end, span);
    if (term->slope != 0 && term->axis->size == 0) is_empty = true;
    const int64_t step = vfm_(wrapping_times)(term->slope, base->base_stride);
    term->axis->stride = vfm_(wrapping_plus)(term->axis->stride, step);
  }
  *offset = vf_wrapping_plus(*offset, vf_wrapping_times(start, base->base_stride));
  return is_empty || (lowest >= 0 && highest >= 0 && highest < base->size) ? vfm_status(OK) : vfm_status(ERR_INDEX);
}|>)

vfm_shared(part, <|/* A named axis of a view, and whether it makes one axis with the one before it. */
typedef struct vf_part {
  const vfm_(axis) *axis;
  bool joins;
} vf_part;|>)

vfm_shared(append_axes, <|/* Puts a view's named axes after its leading ones. An empty view has no first element, so it keeps
 * its offset, and its axes join whatever their strides are. */
static int vf_append_axes(vfm_geometry *g, int64_t offset, const vfm_(part) *parts, int count) {
  int64_t product = 1;
  bool is_empty = false;
  for (int i = 0; i < g->rank + count; i++) {
    const int64_t size = i < g->rank ? g->sizes[i] : parts[i - g->rank].axis->size;
    if (size == 0) is_empty = true;
    if (size > 0) product = vfm_(integer_times)(product, size);
  }
  if (product == VF_NO_INTEGER) return vfm_status(ERR_SHAPE);
  if (!is_empty) g->offset = offset;
  for (int i = 0; i < count; i++) {
    const int64_t size = parts[i].axis->size, stride = size > 1 ? parts[i].axis->stride : 1;
    if (!parts[i].joins) vfm_(TRY)(vfm_(insert_axis)(g, g->rank, 1, stride));
    const int last = g->rank - 1;
    const bool must_fit = !is_empty && g->sizes[last] > 1 && size > 1;
    if (must_fit && g->strides[last] != vf_integer_times(stride, size))
      return vfm_status(ERR_SHAPE);
    if (size != 1) g->strides[last] = stride;
    g->sizes[last] *= size;
  }
  return vfm_status(OK);
}|>)
