<|
The geometries of the stock views, as the helpers ID_geometry and ID_count. They follow src/ops/views,
without its messages and its record of where each axis came from. tests/plain/test_wrappers.c holds the
two together.
|>
vfm_shared(alias_geometry, <|static int vf_alias_geometry(vfm_geometry *g) {
  (void)g;
  return vfm_status(OK);
}|>)

vfm_shared(transpose_geometry, <|static int vf_transpose_geometry(vfm_geometry *g, int64_t dim0, int64_t dim1) {
  const int64_t size = g->sizes[dim0], stride = g->strides[dim0];
  g->sizes[dim0] = g->sizes[dim1];
  g->strides[dim0] = g->strides[dim1];
  g->sizes[dim1] = size;
  g->strides[dim1] = stride;
  return vfm_status(OK);
}|>)

vfm_shared(transpose_2d_geometry, <|static int vf_transpose_2d_geometry(vfm_geometry *g) {
  if (g->rank > 2) return vfm_status(ERR_SHAPE);
  return g->rank == 2 ? vfm_(transpose_geometry)(g, 0, 1) : vfm_status(OK);
}|>)

vfm_shared(permute_geometry, <|static int vf_permute_geometry(vfm_geometry *g, vfm_ints dims) {
  const vfm_geometry base = *g;
  if (dims.count != g->rank) return vfm_status(ERR_AXIS);
  for (int i = 0; i < g->rank; i++) {
    g->sizes[i] = base.sizes[dims.items[i]];
    g->strides[i] = base.strides[dims.items[i]];
  }
  return vfm_status(OK);
}|>)

vfm_shared(movedim_geometry, <|static int vf_movedim_geometry(vfm_geometry *g, vfm_ints source, vfm_ints destination) {
  vfm_ints order = {g->rank, {0}};
  bool moved[vfm_public(MAX_RANK)] = {false}, taken[vfm_public(MAX_RANK)] = {false};
  if (source.count != destination.count) return vfm_status(ERR_AXIS);
  for (int i = 0; i < source.count; i++) {
    order.items[destination.items[i]] = source.items[i];
    moved[source.items[i]] = taken[destination.items[i]] = true;
  }
  for (int axis = 0, place = 0; axis < g->rank; axis++) {
    if (moved[axis]) continue;
    while (taken[place]) place++;
    order.items[place++] = axis;
  }
  return vfm_(permute_geometry)(g, order);
}|>)

vfm_shared(squeeze_dim_geometry, <|static int vf_squeeze_dim_geometry(vfm_geometry *g, int64_t dim) {
  return g->rank > 0 && g->sizes[dim] == 1 ? vfm_(drop_axis)(g, dim) : vfm_status(OK);
}|>)

vfm_shared(squeeze_geometry, <|static int vf_squeeze_geometry(vfm_geometry *g) {
  for (int dim = g->rank - 1; dim >= 0; dim--) vfm_(TRY)(vfm_(squeeze_dim_geometry)(g, dim));
  return vfm_status(OK);
}|>)

vfm_shared(unsqueeze_geometry, <|static int vf_unsqueeze_geometry(vfm_geometry *g, int64_t dim) {
  const int64_t stride = dim < g->rank ? vfm_(wrapping_times)(g->sizes[dim], g->strides[dim]) : 1;
  return vfm_(insert_axis)(g, dim, 1, stride);
}|>)

vfm_shared(expand_geometry, <|static int vf_expand_geometry(vfm_geometry *g, vfm_ints size) {
  const int added = size.count - g->rank;
  if (added < 0) return vfm_status(ERR_SHAPE);
  for (int i = 0; i < size.count; i++) {
    const int64_t wanted = size.items[i];
    if (i < added) vfm_(TRY)(vfm_(insert_axis)(g, i, 1, 0));
    if (wanted == g->sizes[i] || (wanted == -1 && i >= added)) continue;
    if (g->sizes[i] != 1 || wanted < 0) return vfm_status(ERR_SHAPE);
    g->sizes[i] = wanted;
    g->strides[i] = 0;
  }
  /* A new axis that stays at size 1 has the stride that unsqueeze would give it. */
  for (int i = added - 1; i >= 0 && added < g->rank; i--)
    if (g->sizes[i] == 1) g->strides[i] = vfm_(wrapping_times)(g->sizes[i + 1], g->strides[i + 1]);
  return vfm_status(OK);
}|>)

vfm_shared(select_geometry, <|static int vf_select_geometry(vfm_geometry *g, int64_t dim, int64_t index) {
  const int64_t size = g->sizes[dim];
  if (g->rank > 0 && (index < -size || index >= size)) return vfm_status(ERR_INDEX);
  vfm_(TRY)(vfm_(slice_axis)(g, dim, index < 0 ? index + size : index, 1, 1));
  return vfm_(drop_axis)(g, dim);
}|>)

vfm_shared(place_bound, <|/* As in Python: a negative bound counts from the end, and then it is clamped. */
static int64_t vf_place_bound(int64_t bound, int64_t absent, int64_t size, bool backwards) {
  if (bound == vfm_public(NONE)) return absent;
  const int64_t place = bound < 0 ? bound + size : bound;
  if (place < 0) return backwards ? -1 : 0;
  return place < size ? place : size - backwards;
}|>)

vfm_shared(slice_geometry, <|static int vf_slice_geometry(vfm_geometry *g, int64_t dim, int64_t start, int64_t end, int64_t step) {
  if (step == 0) return vfm_status(ERR_ARGUMENT);
  const int64_t size = g->sizes[dim];
  const bool backwards = step < 0;
  const int64_t first = vfm_(place_bound)(start, backwards ? size - 1 : 0, size, backwards);
  const int64_t stop = vf_place_bound(end, backwards ? -1 : size, size, backwards);
  const int64_t distance = backwards ? first - stop : stop - first;
  const uint64_t count = distance > 0 ? (uint64_t)(distance - 1) / vfm_(magnitude)(step) + 1 : 0;
  return vfm_(slice_axis)(g, dim, first, (int64_t)count, step);
}|>)

vfm_shared(narrow_geometry, <|static int vf_narrow_geometry(vfm_geometry *g, int64_t dim, int64_t start, int64_t length) {
  const int64_t size = g->sizes[dim], first = start < 0 ? start + size : start;
  if (g->rank > 0 && (first < 0 || length > size - first)) return vfm_status(ERR_INDEX);
  return vfm_(slice_axis)(g, dim, first, length, 1);
}|>)

vfm_shared(flip_geometry, <|static int vf_flip_geometry(vfm_geometry *g, vfm_ints dims) {
  for (int i = 0; i < dims.count; i++) {
    const int64_t size = g->sizes[dims.items[i]];
    vfm_(TRY)(vfm_(slice_axis)(g, dims.items[i], size - 1, size, -1));
  }
  return vfm_status(OK);
}|>)

vfm_shared(diagonal_geometry, <|static int vf_diagonal_geometry(vfm_geometry *g, int64_t offset, int64_t dim1, int64_t dim2) {
  if (dim1 == dim2) return vfm_status(ERR_AXIS);
  const int64_t shifted = offset < 0 ? dim1 : dim2, other = g->sizes[offset < 0 ? dim2 : dim1];
  const uint64_t skipped = vfm_(magnitude)(offset), size = (uint64_t)g->sizes[shifted];
  const int64_t rest = skipped < size ? (int64_t)(size - skipped) : 0;
  const int64_t length = rest < other ? rest : other;
  const int64_t stride = vfm_(wrapping_plus)(g->strides[dim1], g->strides[dim2]);
  vfm_(TRY)(vfm_(slice_axis)(g, shifted, length > 0 ? (int64_t)skipped : 0, length, 1));
  VF_TRY(vfm_(drop_axis)(g, dim1 > dim2 ? dim1 : dim2));
  VF_TRY(vf_drop_axis(g, dim1 > dim2 ? dim2 : dim1));
  return vfm_(insert_axis)(g, g->rank, length, stride);
}|>)

vfm_shared(unfold_geometry, <|static int vf_unfold_geometry(vfm_geometry *g, int64_t dimension, int64_t size, int64_t step) {
  const int64_t length = g->sizes[dimension], stride = g->strides[dimension];
  if (size > length || (length - size) / step == INT64_MAX) return vfm_status(ERR_SHAPE);
  g->sizes[dimension] = (length - size) / step + 1;
  g->strides[dimension] = vfm_(wrapping_times)(stride, step);
  return vfm_(insert_axis)(g, g->rank, size, stride);
}|>)

vfm_shared(infer_sizes, <|/* Fills in the one size that may be -1, and checks that the sizes hold so many elements. */
static bool vf_infer_sizes(vfm_geometry *to, const vfm_ints *size, int64_t elements) {
  int64_t known = 1;
  int unknown = -1;
  if (size->count > vfm_public(MAX_RANK)) return false;
  for (to->rank = 0; to->rank < size->count; to->rank++) {
    const int64_t item = to->sizes[to->rank] = size->items[to->rank];
    if (item == -1 && unknown < 0) unknown = to->rank;
    else if (item < 0 || (known > 0 && item > INT64_MAX / known)) return false;
    else known *= item;
  }
  if (unknown < 0) return known == elements;
  if (known > 0) to->sizes[unknown] = elements / known;
  return known > 0 && elements % known == 0;
}|>)

vfm_shared(infer_strides, <|/* Hands out the base's elements to the new axes, from the innermost. `run` counts those that lie
 * evenly at `stride` and are not handed out yet. A new axis may not reach across two runs. */
static bool vf_infer_strides(vfm_geometry *to, const vfm_geometry *base) {
  int64_t run = 1, stride = 1;
  for (int i = to->rank - 1, next = base->rank - 1; i >= 0; i--) {
    for (; next >= 0 && run % to->sizes[i] != 0; next--) {
      if (base->sizes[next] == 1) continue;
      if (run == 1) stride = base->strides[next];
      if (base->strides[next] != vfm_(wrapping_times)(stride, run)) return false;
      run *= base->sizes[next];
    }
    to->strides[i] = stride;
    stride = vf_wrapping_times(stride, to->sizes[i]);
    run /= to->sizes[i];
  }
  return true;
}|>)

vfm_shared(view_geometry, <|static int vf_view_geometry(vfm_geometry *g, vfm_ints size) {
  const vfm_geometry base = *g;
  const int64_t elements = vfm_(count_elements)(g);
  if (!vfm_(infer_sizes)(g, &size, elements)) return vfm_status(ERR_SHAPE);
  if (elements > 0) return vfm_(infer_strides)(g, &base) ? vfm_status(OK) : vfm_status(ERR_SHAPE);
  vfm_public(row_major)(g);
  g->offset = base.offset;
  return vfm_status(OK);
}|>)

vfm_shared(reshape_geometry, <|static int vf_reshape_geometry(vfm_geometry *g, vfm_ints shape) { return vfm_(view_geometry)(g, shape); }|>)

vfm_shared(view_some_axes, <|/* Views `count` axes from `first` on as `size`, and leaves the others alone. */
static int vf_view_some_axes(vfm_geometry *g, int64_t first, int64_t count, vfm_ints size) {
  vfm_geometry part = *g;
  const bool is_empty = vfm_(count_elements)(g) == 0;
  for (part.rank = 0; part.rank < count; part.rank++) {
    part.sizes[part.rank] = g->sizes[first];
    part.strides[part.rank] = g->strides[first];
    vfm_(TRY)(vfm_(drop_axis)(g, first));
  }
  if (is_empty) vfm_public(row_major)(&part);
  VF_TRY(vfm_(view_geometry)(&part, size));
  for (int i = 0; i < part.rank; i++)
    VF_TRY(vfm_(insert_axis)(g, first + i, part.sizes[i], part.strides[i]));
  return vfm_status(OK);
}|>)

vfm_shared(flatten_geometry, <|static int vf_flatten_geometry(vfm_geometry *g, int64_t start_dim, int64_t end_dim) {
  const vfm_ints one_axis = {1, {-1}};
  if (start_dim > end_dim) return vfm_status(ERR_AXIS);
  return vfm_(view_some_axes)(g, start_dim, g->rank > 0 ? end_dim - start_dim + 1 : 0, one_axis);
}|>)

vfm_shared(unflatten_geometry, <|static int vf_unflatten_geometry(vfm_geometry *g, int64_t dim, vfm_ints sizes) {
  return sizes.count == 0 ? vfm_status(ERR_SHAPE) : vfm_(view_some_axes)(g, dim, 1, sizes);
}|>)

vfm_shared(as_strided_geometry, <|static int vf_as_strided_geometry(vfm_geometry *g, vfm_ints size, vfm_ints stride, int64_t storage_offset) {
  if (size.count > vfm_public(MAX_RANK) || stride.count != size.count) return vfm_status(ERR_SHAPE);
  if (storage_offset != vfm_public(NONE)) g->offset = storage_offset;
  for (g->rank = 0; g->rank < size.count; g->rank++) {
    g->sizes[g->rank] = size.items[g->rank];
    g->strides[g->rank] = stride.items[g->rank];
  }
  return vfm_status(OK);
}|>)

<|
Lists of pieces.
|>
vfm_shared(unbind_count, <|static int vf_unbind_count(int64_t *count, const vfm_geometry *g, int64_t dim) {
  if (g->rank == 0) return vfm_status(ERR_AXIS);
  *count = g->sizes[dim];
  return vfm_status(OK);
}|>)

vfm_shared(unbind_geometry, <|static int vf_unbind_geometry(vfm_geometry *g, int64_t piece, int64_t dim) {
  return vfm_(select_geometry)(g, dim, piece);
}|>)

vfm_shared(divide_up, <|static int64_t vf_divide_up(int64_t size, int64_t unit) { return size > 0 ? (size - 1) / unit + 1 : 0; }|>)

vfm_shared(split_count, <|/* An empty axis is one empty piece. */
static int vf_split_count(int64_t *count, const vfm_geometry *g, int64_t split_size, int64_t dim) {
  if (split_size == 0 && g->sizes[dim] > 0) return vfm_status(ERR_ARGUMENT);
  if (g->rank == 0) return vfm_status(ERR_AXIS);
  *count = g->sizes[dim] == 0 ? 1 : vfm_(divide_up)(g->sizes[dim], split_size);
  return vfm_status(OK);
}|>)

vfm_shared(split_geometry, <|static int vf_split_geometry(vfm_geometry *g, int64_t piece, int64_t split_size, int64_t dim) {
  const int64_t start = piece * split_size, rest = g->sizes[dim] - start;
  return vfm_(slice_axis)(g, dim, start, rest < split_size ? rest : split_size, 1);
}|>)

vfm_shared(chunk_count, <|/* An empty axis gives as many empty chunks as were asked for. */
static int vf_chunk_count(int64_t *count, const vfm_geometry *g, int64_t chunks, int64_t dim) {
  const int64_t size = g->sizes[dim];
  if (g->rank == 0) return vfm_status(ERR_AXIS);
  *count = size == 0 ? chunks : vfm_(divide_up)(size, vf_divide_up(size, chunks));
  return vfm_status(OK);
}|>)

vfm_shared(chunk_geometry, <|static int vf_chunk_geometry(vfm_geometry *g, int64_t piece, int64_t chunks, int64_t dim) {
  return vfm_(split_geometry)(g, piece, vfm_(divide_up)(g->sizes[dim], chunks), dim);
}|>)

vfm_shared(sum_of_first, <|static int64_t vf_sum_of_first(const vfm_ints *list, int64_t count) {
  int64_t total = 0;
  for (int i = 0; i < count; i++) total = vfm_(integer_plus)(total, list->items[i]);
  return total;
}|>)

vfm_shared(split_with_sizes_count, <|static int vf_split_with_sizes_count(int64_t *count, const vfm_geometry *g, vfm_ints split_sizes, int64_t dim) {
  if (g->rank == 0) return vfm_status(ERR_AXIS);
  if (vfm_(sum_of_first)(&split_sizes, split_sizes.count) != g->sizes[dim]) return vfm_status(ERR_SHAPE);
  *count = split_sizes.count;
  return vfm_status(OK);
}|>)

vfm_shared(split_with_sizes_geometry, <|static int vf_split_with_sizes_geometry(vfm_geometry *g, int64_t piece, vfm_ints split_sizes, int64_t dim) {
  return vfm_(slice_axis)(g, dim, vfm_(sum_of_first)(&split_sizes, piece), split_sizes.items[piece], 1);
}|>)
