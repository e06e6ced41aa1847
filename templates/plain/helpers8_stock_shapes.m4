<|
The shape functions of the stock ops, as the helpers ID_shape. They follow src/ops/indexing, without
its messages and its checks of dtypes. tests/plain/test_wrappers.c holds the two together.

vfm_shape_helper(ID, PARAMETERS)  the head of one
|>
m4_define(<|vfm_shape_helper|>, <|static int vf_$1_shape(vfm_geometry *g, const vfm_geometry *self, $2)|>)

vfm_shared(count_axes, <|/* To an op with an index, a tensor of rank 0 has one axis of size 1. */
static int vf_count_axes(const vfm_geometry *g) { return g->rank > 0 ? g->rank : 1; }|>)

vfm_shared(check_slices, <|/* `source` must hold one slice of self for each entry of a list. */
static int vf_check_slices(const vfm_geometry *self, int64_t dim, const vfm_geometry *index, const vfm_geometry *source) {
  if (index->rank > 1 || vfm_(count_axes)(source) != vf_count_axes(self)) return vfm_status(ERR_SHAPE);
  for (int i = 0; i < vf_count_axes(self); i++)
    if (source->sizes[i] != (i == dim ? index->sizes[0] : self->sizes[i])) return vfm_status(ERR_SHAPE);
  return vfm_status(OK);
}|>)

vfm_shared(check_index, <|/* An index must fit a tensor, except along one axis. One without entries fits any. */
static int vf_check_index(const vfm_geometry *index, const vfm_geometry *g, int64_t free_axis) {
  if (vfm_(count_elements)(index) == 0) return vfm_status(OK);
  if (vfm_(count_axes)(index) != vf_count_axes(g)) return vfm_status(ERR_SHAPE);
  for (int i = 0; i < vf_count_axes(g); i++)
    if (i != free_axis && index->sizes[i] > g->sizes[i]) return vfm_status(ERR_SHAPE);
  return vfm_status(OK);
}|>)

vfm_shared(index_select_shape, <|vfm_shape_helper(index_select, <|int64_t dim, const vfm_geometry *index|>) {
  if (index->rank > 1 || (self->rank == 0 && index->sizes[0] != 1)) return vfm_status(ERR_SHAPE);
  g->sizes[dim] = index->sizes[0];
  return vfm_status(OK);
}|>)

vfm_shared(gather_shape, <|vfm_shape_helper(gather, <|int64_t dim, const vfm_geometry *index|>) {
  *g = *index;
  return vfm_(check_index)(index, self, dim);
}|>)

vfm_shared(index_copy_shape, <|vfm_shape_helper(index_copy, <|int64_t dim, const vfm_geometry *index, const vfm_geometry *source|>) {
  (void)g;
  return vfm_(check_slices)(self, dim, index, source);
}|>)

vfm_shared(index_add_shape, <|vfm_shape_helper(index_add, <|int64_t dim, const vfm_geometry *index, const vfm_geometry *source, vfm_public(scalar) alpha|>) {
  (void)g, (void)alpha;
  return vfm_(check_slices)(self, dim, index, source);
}|>)

vfm_shared(index_fill_shape, <|vfm_shape_helper(index_fill, <|int64_t dim, const vfm_geometry *index, vfm_public(scalar) value|>) {
  (void)g, (void)self, (void)dim, (void)value;
  return index->rank > 1 ? vfm_status(ERR_SHAPE) : vfm_status(OK);
}|>)

vfm_shared(scatter_shape, <|vfm_shape_helper(scatter, <|int64_t dim, const vfm_geometry *index, const vfm_geometry *src|>) {
  (void)g;
  vfm_(TRY)(vfm_(check_index)(index, self, dim));
  return vf_check_index(index, src, -1);
}|>)

vfm_shared(scatter_add_shape, <|vfm_shape_helper(scatter_add, <|int64_t dim, const vfm_geometry *index, const vfm_geometry *src|>) {
  return vfm_(scatter_shape)(g, self, dim, index, src);
}|>)

vfm_shared(scatter_reduce_shape, <|vfm_shape_helper(scatter_reduce, <|int64_t dim, const vfm_geometry *index, const vfm_geometry *src, int reduce, bool include_self|>) {
  (void)reduce, (void)include_self;
  return vfm_(scatter_shape)(g, self, dim, index, src);
}|>)

vfm_shared(cross_shape, <|vfm_shape_helper(cross, <|const vfm_geometry *other, int64_t dim|>) {
  if (other->rank != self->rank || self->sizes[dim] != 3 || other->sizes[dim] != 3)
    return vfm_status(ERR_SHAPE);
  return vfm_(broadcast)(g, other);
}|>)

vfm_shared(renorm_shape, <|vfm_shape_helper(renorm, <|double p, int64_t dim, double maxnorm|>) {
  (void)g, (void)self, (void)dim, (void)maxnorm;
  return p > 0 ? vfm_status(OK) : vfm_status(ERR_ARGUMENT);
}|>)

vfm_shared(roll_shape, <|vfm_shape_helper(roll, <|vfm_ints shifts, vfm_ints dims|>) {
  (void)g;
  return self->rank == 0 || shifts.count == dims.count ? vfm_status(OK) : vfm_status(ERR_ARGUMENT);
}|>)

vfm_shared(rot90_shape, <|vfm_shape_helper(rot90, <|int64_t k, vfm_ints dims|>) {
  (void)self;
  if (dims.count != 2) return vfm_status(ERR_AXIS);
  return k % 2 != 0 ? vfm_(transpose_geometry)(g, dims.items[0], dims.items[1]) : vfm_status(OK);
}|>)

vfm_shared(diag_embed_shape, <|vfm_shape_helper(diag_embed, <|int64_t offset, int64_t dim1, int64_t dim2|>) {
  if (self->rank == 0) return vfm_status(ERR_SHAPE);
  if (dim1 == dim2) return vfm_status(ERR_AXIS);
  const uint64_t side = (uint64_t)g->sizes[--g->rank] + vfm_(magnitude)(offset);
  if (side > INT64_MAX) return vfm_status(ERR_SHAPE);
  vfm_(TRY)(vfm_(insert_axis)(g, dim1 < dim2 ? dim1 : dim2, (int64_t)side, 0));
  return vf_insert_axis(g, dim1 < dim2 ? dim2 : dim1, (int64_t)side, 0);
}|>)

vfm_shared(diagonal_scatter_shape, <|vfm_shape_helper(diagonal_scatter, <|const vfm_geometry *src, int64_t offset, int64_t dim1, int64_t dim2|>) {
  vfm_geometry diagonal = *self;
  (void)g;
  vfm_(TRY)(vfm_(diagonal_geometry)(&diagonal, offset, dim1, dim2));
  return vfm_(same_sizes)(src, diagonal) ? vfm_status(OK) : vfm_status(ERR_SHAPE);
}|>)
