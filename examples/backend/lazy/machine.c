/* Runs a program, one value at a time. Only folds and the steps of loops are stored. Any other
 * value is computed where it is used, so a product of matrices needs no room for its terms. */
#include <stdlib.h>

#include "arithmetic.h"

/* ---- Points: a position on each axis ---- */

typedef struct point {
  int64_t on[VF_MAX_GRAPH_AXES];
} point;

static int64_t count_points(const program *p, uint32_t axes) {
  int64_t count = 1;
  for (int axis = 0; axis < p->axis_count; axis++) count *= axes >> axis & 1 ? p->lengths[axis] : 1;
  return count;
}

/* `at`, moved to the n-th of the points along some axes. */
static point nth_point(const program *p, uint32_t axes, int64_t n, point at) {
  for (int axis = p->axis_count - 1; axis >= 0; axis--) {
    if (!(axes >> axis & 1)) continue;
    at.on[axis] = n % p->lengths[axis];
    n /= p->lengths[axis];
  }
  return at;
}

static int64_t number_of(const program *p, uint32_t axes, const point *at) {
  int64_t n = 0;
  for (int axis = 0; axis < p->axis_count; axis++)
    if (axes >> axis & 1) n = n * p->lengths[axis] + at->on[axis];
  return n;
}

static int64_t locate(const program *p, const array *a, point at) {
  int64_t offset = a->offset;
  for (int i = p->part_count - 1; i >= 0; i--) {
    offset += at.on[p->parts[i].axis] % p->parts[i].size * a->strides[i];
    at.on[p->parts[i].axis] /= p->parts[i].size;
  }
  return offset;
}

/* ---- Values ---- */

static cell value_of(program *p, instruction *in, const point *at);

/* Moves a point to an instruction's places. False if one is outside its axis. */
static bool find_places(point *to, program *p, const instruction *in, const point *at) {
  *to = *at;
  for (int i = 0; i < in->place_count; i++) {
    const int64_t position = value_of(p, &p->code[in->places[i].node], at).integer;
    if (position < 0 || position >= p->lengths[in->places[i].axis]) return false;
    to->on[in->places[i].axis] = position;
  }
  return true;
}

static cell load(const program *p, const instruction *in, const point *at) {
  const array *from = &in->source;
  const size_t offset = (size_t)locate(p, from, *at) * vf_dtype_size(from->dtype);
  return convert((const char *)from->memory->data + offset, from->dtype, in->dtype);
}

/* The dtype that describes all 64 bits of a cell. */
static vf_dtype whole_cell(vf_dtype dtype) { return vf_dtype_size(dtype) == 8 ? dtype : VF_INT64; }

static cell compute(program *p, const instruction *in, const point *at) {
  point to;
  if (in->opcode == LOAD) return load(p, in, at);
  if (in->opcode == POSITION) return (cell){.integer = at->on[in->axis]};
  if (in->opcode == PICK)
    return find_places(&to, p, in, at) ? value_of(p, in->a, &to) : value_of(p, in->b, at);
  const cell a = value_of(p, in->a, at);
  if (in->function == VF_FN_WHERE) return value_of(p, a.integer ? in->b : in->c, at);
  if (in->function == VF_FN_CAST) return convert(&a, whole_cell(in->a->dtype), in->dtype);
  return apply(in->function, in->a->dtype, a,
               in->function < VF_FN_ADD ? a : value_of(p, in->b, at));
}

static cell value_of(program *p, instruction *in, const point *at) {
  const int64_t n = number_of(p, in->axes, at);
  if (in->cells) return in->cells[n];
  if (in->opcode != CONSTANT && in->held_at != n) in->value = compute(p, in, at);
  in->held_at = n;
  return in->value;
}

/* ---- What is stored ---- */

static bool make_room(const program *p, instruction *in) {
  const int64_t count = count_points(p, in->axes);
  const cell start = identity_of(in->function, in->dtype);
  in->cells = calloc((size_t)count + 1, sizeof(cell));
  for (int64_t n = 0; in->cells && n < count; n++) in->cells[n] = start;
  return in->cells;
}

/* Computes a stored instruction at the positions that `fixed` has on the axes `pinned`. */
static void fill_in(program *p, instruction *in, uint32_t pinned, point fixed) {
  uint32_t axes = in->axes;
  for (int i = 0; in->opcode == FOLD && i < in->place_count; i++)
    axes &= ~(1U << in->places[i].axis);
  axes = (axes | in->over) & ~pinned;
  for (int64_t n = 0, count = count_points(p, axes); n < count; n++) {
    point at = nth_point(p, axes, n, fixed), to;
    if (in->opcode != FOLD) {
      in->cells[number_of(p, in->axes, &at)] = compute(p, in, &at);
    } else if (find_places(&to, p, in, &at)) {
      cell *total = &in->cells[number_of(p, in->axes, &to)];
      *total = apply(in->function, in->dtype, *total, value_of(p, in->a, &at));
    }
  }
}

static bool run_loop(program *p, const vf_recurrence *loop) {
  instruction *body = &p->code[loop->first];
  const int64_t steps = p->lengths[loop->axis];
  for (int i = 0; i < loop->length; i++)
    if (!make_room(p, &body[i])) return false;
  for (int64_t step = 0; step < steps; step++) {
    point at = {{0}};
    at.on[loop->axis] = loop->descends ? steps - 1 - step : step;
    for (int i = 0; i < loop->length; i++) fill_in(p, &body[i], 1U << loop->axis, at);
  }
  return true;
}

static bool run_code(program *p) {
  for (int i = 0, loop = 0; i < p->length; i++) {
    instruction *in = &p->code[i];
    if (loop < p->loop_count && p->loops[loop].first == i && !run_loop(p, &p->loops[loop++]))
      return false;
    if (in->opcode != FOLD || in->cells) continue;
    if (!make_room(p, in)) return false;
    fill_in(p, in, 0, (point){{0}});
  }
  return true;
}

/* ---- Results ---- */

/* Several points share an element where the result is the gradient of a broadcast tensor. */
static vf_status write_result(program *p, const store *s) {
  const vf_dtype dtype = whole_cell(s->value->dtype);
  const int64_t elements = (int64_t)(s->target.memory->bytes / vf_dtype_size(s->target.dtype));
  vf_slot slot;
  vf_tensor *sums, *target;
  VF_TRY(vf_borrow(&target, &slot, s->target.dtype, VF_INTS(elements), VF_NO_INTS,
                   s->target.memory->data, false));
  VF_TRY(vf_zeros(&sums, dtype, VF_INTS(elements)));
  const int64_t count = count_points(p, s->axes);
  for (int64_t n = 0; n < count; n++) {
    const point at = nth_point(p, s->axes, n, (point){{0}});
    cell *sum = (cell *)vf_data(sums) + locate(p, &s->target, at);
    const cell value = value_of(p, s->value, &at);
    *sum = count > elements ? apply(VF_FN_ADD, dtype, *sum, value) : value;
  }
  const vf_status status = vf_copy_(target, sums);
  vf_release(sums);
  return status;
}

static bool passes_guard(program *p) {
  for (int64_t n = 0; p->guard && n < count_points(p, p->guard->axes); n++) {
    const point at = nth_point(p, p->guard->axes, n, (point){{0}});
    if (!value_of(p, p->guard, &at).integer) return false;
  }
  return true;
}

vf_status run_program(program *p) {
  vf_status status = run_code(p) ? VF_OK : VF_ERR_NOMEM;
  for (int r = 0; status == VF_OK && r < p->store_count; r++)
    status = write_result(p, &p->stores[r]);
  if (status == VF_OK && !passes_guard(p)) status = VF_ERR_INDEX;
  for (int i = 0; i < p->length; i++) free(p->code[i].cells);
  return status;
}
