#include "reference.h"

typedef struct place {
  int64_t at[AWKWARD_MAX_RANK + 1];
} place;

static int64_t size_of(const shape *s, int64_t axis) { return axis < s->rank ? s->sizes[axis] : 1; }

static grid zeros(shape s) {
  grid g = {s, 1, NULL};
  for (int axis = 0; axis < s.rank; axis++) g.count *= s.sizes[axis];
  g.items = calloc((size_t)g.count + 1, sizeof *g.items);
  return g;
}

grid grid_of(const vf_tensor *tensor) {
  grid g = {{.rank = vf_rank(tensor)}, vf_numel(tensor), numbers_of(tensor)};
  for (int axis = 0; axis < g.shape.rank; axis++) g.shape.sizes[axis] = vf_size(tensor, axis);
  return g;
}

static place place_of(const grid *g, int64_t i) {
  place p = {{0}};
  for (int axis = g->shape.rank - 1; axis >= 0; i /= g->shape.sizes[axis--])
    p.at[axis] = i % g->shape.sizes[axis];
  return p;
}

/* An axis of size 1 broadcasts. */
static number *cell(const grid *g, place p) {
  int64_t i = 0;
  for (int axis = 0; axis < g->shape.rank; axis++)
    i = i * g->shape.sizes[axis] + (g->shape.sizes[axis] == 1 ? 0 : p.at[axis]);
  return &g->items[i];
}

static place moved(place p, int64_t axis, int64_t to) {
  p.at[axis] = to;
  return p;
}

static answer blank(shape s) { return (answer){zeros(s), zeros(s)}; }

static answer like_self(const question *q) {
  const answer a = blank(q->self.shape);
  memcpy(a.values.items, q->self.items, (size_t)q->self.count * sizeof(number));
  return a;
}

static shape resized(shape s, int64_t axis, int64_t size) {
  s.sizes[axis] = size;
  return s;
}

static number plus(const question *q, number a, number b) {
  return q->dtype >= VF_FLOAT16 ? a + b : (number)(int64_t)(bits_of(a) + bits_of(b));
}

static number times(const question *q, number a, number b) {
  return q->dtype >= VF_FLOAT16 ? a * b : (number)(int64_t)(bits_of(a) * bits_of(b));
}

static place named_by(const question *q, place p, number entry) {
  return moved(p, q->dim, (int64_t)entry + (entry < 0 ? size_of(&q->self.shape, q->dim) : 0));
}

static place in_listed_slice(const question *q, place p) {
  return named_by(q, p, q->index.items[p.at[q->dim]]);
}

answer slow_index_select(const question *q) {
  const answer a = blank(resized(q->self.shape, q->dim, q->index.count));
  for (int64_t i = 0; i < a.values.count; i++)
    a.values.items[i] = *cell(&q->self, in_listed_slice(q, place_of(&a.values, i)));
  return a;
}

answer slow_gather(const question *q) {
  const answer a = blank(q->index.shape);
  for (int64_t i = 0; i < a.values.count; i++)
    a.values.items[i] = *cell(&q->self, named_by(q, place_of(&q->index, i), q->index.items[i]));
  return a;
}

/* Each step may round by an epsilon of what it adds and of the total so far. */
static void accumulate(const question *q, const answer *a, place p, number term) {
  number *total = cell(&a->values, p);
  *total = plus(q, *total, term);
  *cell(&a->scales, p) += (fabsl(*total) + fabsl(term)) / 8;
}

answer slow_index_add(const question *q) {
  const answer a = like_self(q);
  for (int64_t i = 0; i < q->source.count; i++)
    accumulate(q, &a, in_listed_slice(q, place_of(&q->source, i)),
               times(q, q->amount, q->source.items[i]));
  return a;
}

answer slow_index_copy(const question *q) {
  const answer a = like_self(q);
  for (int64_t i = 0; i < q->source.count; i++)
    *cell(&a.values, in_listed_slice(q, place_of(&q->source, i))) = q->source.items[i];
  return a;
}

answer slow_index_fill(const question *q) {
  const answer a = like_self(q);
  const grid slices = zeros(resized(q->self.shape, q->dim, q->index.count));
  for (int64_t i = 0; i < slices.count; i++)
    *cell(&a.values, in_listed_slice(q, place_of(&slices, i))) = q->amount;
  free(slices.items);
  return a;
}

static void reduce_into(const question *q, const answer *a, place p, number x, const char *how) {
  number *old = cell(&a->values, p);
  if (strcmp(how, "sum") == 0 || strcmp(how, "mean") == 0) {
    accumulate(q, a, p, x);
  } else if (strcmp(how, "prod") == 0) {
    *old = times(q, *old, x);
    *cell(&a->scales, p) = fabsl(*old);
  } else if (strcmp(how, "copy") == 0 || isnan(x) ||
             (strcmp(how, "amax") == 0 ? x > *old : x < *old)) {
    *old = x;
  }
}

/* A sum of integers may need more than 64 bits, so their halves are summed apart. */
static number integer_mean(number upper, number lower, number count) {
  const number quotient = floorl(upper / count),
               rest = (upper - quotient * count) * 0x1p32L + lower;
  return quotient * 0x1p32L + floorl(rest / count);
}

static void add_halves(const grid *upper, const grid *lower, place p, number x) {
  *cell(upper, p) += floorl(x / 0x1p32L);
  *cell(lower, p) += x - floorl(x / 0x1p32L) * 0x1p32L;
}

static answer scattered(const question *q, const char *how, bool include_self) {
  const answer a = like_self(q);
  const grid counts = zeros(q->self.shape), upper = zeros(q->self.shape),
             lower = zeros(q->self.shape);
  for (int64_t i = 0; i < q->index.count; i++) {
    const place from = place_of(&q->index, i), to = named_by(q, from, q->index.items[i]);
    const bool afresh = ++*cell(&counts, to) == 1 && !include_self;
    reduce_into(q, &a, to, *cell(&q->source, from), afresh ? "copy" : how);
    if (*cell(&counts, to) == 1 && include_self)
      add_halves(&upper, &lower, to, *cell(&q->self, to));
    add_halves(&upper, &lower, to, *cell(&q->source, from));
  }
  for (int64_t i = 0; i < counts.count && strcmp(how, "mean") == 0; i++) {
    if (counts.items[i] == 0) continue;
    const number count = counts.items[i] + include_self;
    a.values.items[i] = q->dtype >= VF_FLOAT16
                            ? a.values.items[i] / count
                            : integer_mean(upper.items[i], lower.items[i], count);
  }
  free(counts.items);
  free(upper.items);
  free(lower.items);
  return a;
}

answer slow_scatter(const question *q) { return scattered(q, "copy", true); }
answer slow_scatter_add(const question *q) { return scattered(q, "sum", true); }
answer slow_scatter_reduce(const question *q) { return scattered(q, q->reduce, q->include_self); }

answer slow_cross(const question *q) {
  shape both = q->self.shape;
  for (int axis = 0; axis < both.rank; axis++)
    if (both.sizes[axis] == 1) both.sizes[axis] = q->source.shape.sizes[axis];
  const answer a = blank(both);
  for (int64_t i = 0; i < a.values.count; i++) {
    const place p = place_of(&a.values, i);
    const place next = moved(p, q->dim, (p.at[q->dim] + 1) % 3);
    const place last = moved(p, q->dim, (p.at[q->dim] + 2) % 3);
    accumulate(q, &a, p, times(q, *cell(&q->self, next), *cell(&q->source, last)));
    accumulate(q, &a, p, times(q, -1, times(q, *cell(&q->self, last), *cell(&q->source, next))));
  }
  return a;
}

answer slow_renorm(const question *q) {
  const answer a = like_self(q);
  const grid totals = zeros((shape){1, {size_of(&q->self.shape, q->dim)}});
  for (int64_t i = 0; i < q->self.count; i++) {
    number *total = &totals.items[place_of(&q->self, i).at[q->dim]];
    const number magnitude = fabsl(q->self.items[i]);
    if (!isinf(q->p))
      *total += powl(magnitude, q->p);
    else if (magnitude > *total || isnan(magnitude))
      *total = magnitude;
  }
  for (int64_t i = 0; i < q->self.count; i++) {
    const number total = totals.items[place_of(&q->self, i).at[q->dim]];
    const number norm = isinf(q->p) ? total : powl(total, 1 / (number)q->p);
    if (norm > q->maxnorm) a.values.items[i] *= q->maxnorm / norm;
    a.scales.items[i] = fabsl(a.values.items[i]) * 4;
  }
  free(totals.items);
  return a;
}

static number difference(const question *q, place p, int64_t order, number *scale) {
  if (order == 0) return *cell(&q->self, p);
  const number before = difference(q, p, order - 1, scale);
  const number after = difference(q, moved(p, q->dim, p.at[q->dim] + 1), order - 1, scale);
  *scale += fabsl(after - before);
  return q->dtype == VF_BOOL ? after != before : plus(q, after, times(q, -1, before));
}

answer slow_diff(const question *q) {
  const int64_t left = size_of(&q->self.shape, q->dim) - q->amount;
  shape s = resized(q->self.shape, q->dim, left > 0 ? left : 0);
  if (s.rank == 0 && left != 1) s.rank = 1;
  const answer a = blank(s);
  for (int64_t i = 0; i < a.values.count; i++)
    a.values.items[i] = difference(q, place_of(&a.values, i), q->amount, &a.scales.items[i]);
  return a;
}

static place rolled(const question *q, place p, int64_t axis, int64_t shift) {
  const int64_t size = size_of(&q->self.shape, axis);
  return moved(p, axis, (p.at[axis] + shift % size + size) % size);
}

answer slow_roll(const question *q) {
  const answer a = blank(q->self.shape);
  for (int64_t i = 0; i < q->self.count; i++) {
    const place halfway = rolled(q, place_of(&q->self, i), q->dim, q->amount);
    *cell(&a.values, rolled(q, halfway, q->other_dim, q->other_amount)) = q->self.items[i];
  }
  return a;
}

static void quarter_turn(const question *q, shape *s, place *p) {
  const int64_t height = s->sizes[q->dim], width = s->sizes[q->other_dim];
  *p = moved(moved(*p, q->dim, width - 1 - p->at[q->other_dim]), q->other_dim, p->at[q->dim]);
  *s = resized(resized(*s, q->dim, width), q->other_dim, height);
}

answer slow_rot90(const question *q) {
  const int64_t turns = (q->amount % 4 + 4) % 4;
  shape s = q->self.shape;
  for (int64_t turn = 0; turn < turns; turn++) quarter_turn(q, &s, &(place){{0}});
  const answer a = blank(s);
  for (int64_t i = 0; i < q->self.count; i++) {
    place p = place_of(&q->self, i);
    s = q->self.shape;
    for (int64_t turn = 0; turn < turns; turn++) quarter_turn(q, &s, &p);
    *cell(&a.values, p) = q->self.items[i];
  }
  return a;
}

shape diagonal_shape(const shape *s, int64_t offset, int64_t dim1, int64_t dim2) {
  shape diagonal = {0};
  for (int axis = 0; axis < s->rank; axis++)
    if (axis != dim1 && axis != dim2) diagonal.sizes[diagonal.rank++] = s->sizes[axis];
  for (int64_t row = 0; row < s->sizes[dim1]; row++)
    diagonal.sizes[diagonal.rank] += row + offset >= 0 && row + offset < s->sizes[dim2];
  diagonal.rank++;
  return diagonal;
}

static answer with_diagonal(const question *q, answer a, const grid *values) {
  for (int64_t i = 0; i < values->count; i++) {
    const place from = place_of(values, i);
    const int64_t row = from.at[values->shape.rank - 1] + (q->amount < 0 ? -q->amount : 0);
    place to = {{0}};
    for (int axis = 0, next = 0; axis < a.values.shape.rank; axis++)
      to.at[axis] = axis == q->dim ? row : axis == q->other_dim ? row + q->amount : from.at[next++];
    *cell(&a.values, to) = values->items[i];
  }
  return a;
}

answer slow_diag_embed(const question *q) {
  const shape *given = &q->self.shape;
  const int64_t side = given->sizes[given->rank - 1] + llabs(q->amount);
  shape s = {.rank = given->rank + 1};
  for (int axis = 0, next = 0; axis < s.rank; axis++)
    s.sizes[axis] = axis == q->dim || axis == q->other_dim ? side : given->sizes[next++];
  return with_diagonal(q, blank(s), &q->self);
}

answer slow_diagonal_scatter(const question *q) {
  return with_diagonal(q, like_self(q), &q->source);
}
