/* Random programs over the op table, with extreme integers, odd strides, `out` tensors that overlap
 * the inputs, and allocations that fail. A new op is covered without a word here. */
#include <viewfold/detail/check.h>

#include "pool.h"

#define MOST_STEPS 12

typedef struct call {
  const vf_op *op;
  const vf_op_info *info;
  vf_tensor *self;
  vf_value args[VF_MAX_PARAMS];
  room rooms[VF_MAX_PARAMS];
} call;

/* Every op is as likely as any other, however large its module is. */
static const vf_op *take_op(input *in) {
  int total = 0, index = 0;
  for (int i = 0; vf_loaded_module(i); i++) total += vf_loaded_module(i)->op_count;
  for (int i = 0; i < 2; i++) index = index << 8 | take_byte(in);
  index %= total > 0 ? total : 1;
  for (int i = 0;; index -= vf_loaded_module(i++)->op_count)
    if (index < vf_loaded_module(i)->op_count) return vf_loaded_module(i)->ops[index];
}

static void call_for_list(pool *p, const call *c) {
  vf_tensor_list pieces = {NULL, 0};
  const bool made = succeeded(vf_op_call_list(c->op, &pieces, c->self, c->args));
  REQUIRE(made || !pieces.items);
  if (pieces.count > 0) pool_add(p, vf_retain(pieces.items[take_byte(p->in) % pieces.count]));
  vf_tensor_list_release(&pieces);
}

/* A place for `result`: a new tensor, a window on an old one's storage, or an old one as it is. */
static vf_tensor *take_out(pool *p, const vf_tensor *result) {
  const vf_ints sizes = vf_sizes(result);
  int64_t strides[VF_MAX_RANK];
  vf_tensor *window = NULL;
  switch (take_below(p->in, 4)) {
  case 0: return take_new_tensor(p, vf_dtype_of(result), sizes);
  case 1: return take_new_tensor(p, take_dtype(p), sizes);
  case 2: return vf_retain(take_small_tensor(p));
  default:
    for (int64_t i = 0; i < sizes.count; i++) strides[i] = take_integer(p->in);
    const vf_scalar offset = take_scalar(p);
    succeeded(vf_as_strided(&window, take_any_tensor(p), sizes, vf_ints_of(strides, sizes.count),
                            offset));
    return window;
  }
}

/* Whatever `out` overlaps, it must get what the plain form gave. */
static void call_again_into_out(pool *p, const call *c, vf_tensor *const *results) {
  vf_tensor *out[VF_MAX_RESULTS] = {NULL};
  for (int i = 0; i < c->info->result_count; i++) out[i] = take_out(p, results[i]);
  const bool written = succeeded(vf_op_call_out(c->op, out, c->self, c->args));
  for (int i = 0; i < c->info->result_count; i++) {
    if (written && vf_dtype_of(out[i]) == vf_dtype_of(results[i]))
      require_alike(out[i], results[i], 1e-2);
    vf_release(out[i]);
  }
}

static void call_for_tensors(pool *p, const call *c) {
  vf_tensor *results[VF_MAX_RESULTS] = {NULL};
  const bool made = succeeded(vf_op_call(c->op, results, c->self, c->args));
  if (made && c->info->kind != VF_OP_VIEW && is_small(results[0]) && take_below(p->in, 2))
    call_again_into_out(p, c, results);
  for (int i = 0; i < c->info->result_count; i++) {
    REQUIRE(made == (results[i] != NULL));
    pool_add(p, results[i]);
  }
}

static void run(pool *p, const call *c) {
  if (c->info->list)
    call_for_list(p, c);
  else if (c->info->inplace && take_below(p->in, 2))
    succeeded(vf_op_call_inplace(c->op, c->self, c->args));
  else
    call_for_tensors(p, c);
}

static void call_op(pool *p) {
  call c = {.op = take_op(p->in)};
  c.info = vf_op_describe(c.op);
  c.self = c.info->kind == VF_OP_VIEW ? take_any_tensor(p) : take_small_tensor(p);
  for (int i = 0; i < c.info->param_count; i++)
    c.args[i] = take_argument(p, vf_op_param(c.op, i), &c.rooms[i]);
  run(p, &c);
}

/* Arguments drawn one by one seldom agree, as an index must with its source. So this starts from a
 * call that is accepted, and changes some of it. */
static void call_near_a_sample(pool *p) {
  vf_sample sample;
  const vf_op *op = take_op(p->in);
  if (!succeeded(vf_engine_sample(&sample, op, take_byte(p->in), false))) return;
  call c = {.op = op, .info = vf_op_describe(op)};
  pool_add(p, vf_retain(sample.self));
  if (take_below(p->in, 2))
    pool_add(p, take_new_tensor(p, vf_dtype_of(sample.self), vf_sizes(sample.self)));
  c.self = p->tensors[0];
  for (int i = 0; i < c.info->param_count; i++)
    c.args[i] =
        take_below(p->in, 4) ? sample.args[i] : take_argument(p, vf_op_param(op, i), &c.rooms[i]);
  run(p, &c);
  vf_engine_release_sample(&sample);
}

static void make_tensor(pool *p) {
  room r;
  const vf_dtype dtype = take_dtype(p);
  const vf_ints sizes = take_ints(p, &r);
  for (int64_t i = 0; i < sizes.count; i++)
    if (r.ints[i] < 0 && !take_rarely(p->in)) r.ints[i] = ~r.ints[i];
  pool_add(p, take_new_tensor(p, dtype, sizes));
}

static void use_closure(pool *p) {
  vf_closure *closure = NULL;
  vf_tensor *replayed = NULL, *inverted = NULL, *adjoint = NULL;
  char text[64];
  if (!succeeded(vf_closure_of(&closure, take_any_tensor(p)))) return;
  const size_t length = vf_closure_format(closure, text, sizeof text);
  REQUIRE(length >= strlen(text));
  vf_tensor *base = take_small_tensor(p);
  if (succeeded(vf_replay(&replayed, closure, base)) && is_small(replayed)) {
    const vf_tensor *values = take_below(p->in, 2) ? take_small_tensor(p) : replayed;
    succeeded(vf_replay_inverse(&inverted, closure, base, values));
    succeeded(vf_replay_adjoint(&adjoint, closure, base, values));
  }
  pool_add(p, replayed);
  pool_add(p, inverted);
  pool_add(p, adjoint);
  vf_closure_release(closure);
}

static void record_views(pool *p) { succeeded(vf_record_views(take_any_tensor(p), true)); }

static void move(pool *p) {
  static const char *const names[] = {"packed", "host", "meta", "sparse"};
  vf_backend *backend;
  vf_tensor *moved = NULL;
  if (!succeeded(vf_find_backend(&backend, take_one_of(p->in, names)))) return;
  succeeded(vf_to_backend(&moved, take_small_tensor(p), backend));
  pool_add(p, moved);
}

static void cast(pool *p) {
  vf_tensor *self = take_small_tensor(p), *result = NULL;
  succeeded(vf_cast(&result, self, take_dtype(p)));
  pool_add(p, result);
}

static void join(pool *p) {
  vf_tensor *items[3], *result = NULL;
  const vf_tensor_list list = {items, take_below(p->in, COUNT_OF(items) + 1)};
  for (int64_t i = 0; i < list.count; i++) items[i] = take_small_tensor(p);
  const vf_axis axis = take_axis(p);
  switch (take_below(p->in, 4)) {
  case 0: succeeded(vf_cat_at(&result, list, axis)); break;
  case 1: succeeded(vf_stack_at(&result, list, axis)); break;
  case 2: succeeded(vf_cat(&result, list, axis, take_dim(p))); break;
  default: succeeded(vf_stack(&result, list, take_dim(p)));
  }
  pool_add(p, result);
}

static void copy(pool *p) {
  vf_tensor *self = take_small_tensor(p);
  succeeded(vf_copy_(self, take_small_tensor(p)));
}

static void fill(pool *p) {
  vf_tensor *self = take_small_tensor(p);
  succeeded(vf_fill_(self, take_scalar(p)));
}

static void print(pool *p) {
  char text[200];
  const vf_tensor *tensor = take_any_tensor(p);
  /* A thousand numbers take as long to format as a whole run does otherwise. */
  if (tensor && vf_numel(tensor) > 50 && !take_rarely(p->in)) return;
  const size_t length = vf_format(tensor, text, sizeof text);
  REQUIRE(length >= strlen(text));
}

static void name_axes(pool *p) {
  const char *items[4];
  vf_tensor *self = take_any_tensor(p), *result = NULL;
  const vf_names names = vf_names_of(items, take_below(p->in, COUNT_OF(items) + 2) - 1);
  for (int64_t i = 0; i < names.count; i++) items[i] = take_name(p);
  succeeded((take_below(p->in, 2) ? vf_align_to : vf_rename)(&result, self, names));
  pool_add(p, result);
}

static vf_subscript take_subscript(pool *p) {
  switch (take_below(p->in, 8)) {
  case 0: return vf_subscript_integer(take_integer(p->in));
  case 1: {
    const vf_scalar start = take_scalar(p), end = take_scalar(p);
    return vf_subscript_slice(start, end, take_integer(p->in));
  }
  case 2: return VF_ELLIPSIS;
  case 3: return VF_INSERT;
  case 4: return vf_subscript_group(vf_dims_of(p->dims, take_below(p->in, POOL_DIMS + 1)));
  case 5: return vf_subscript_tensor(take_small_tensor(p));
  default: return vf_subscript_dim(take_dim(p));
  }
}

static void subscript(pool *p) {
  vf_subscript items[4];
  vf_tensor *self = take_small_tensor(p), *result = NULL;
  const vf_subscripts at = vf_subscripts_of(items, take_below(p->in, COUNT_OF(items) + 1));
  for (int64_t i = 0; i < at.count; i++) items[i] = take_subscript(p);
  switch (take_below(p->in, 4)) {
  case 0: succeeded(vf_assign_(self, at, take_small_tensor(p))); break;
  case 1: succeeded(vf_order(&result, self, at)); break;
  default: succeeded(vf_index(&result, self, at));
  }
  pool_add(p, result);
}

static void run_short_of_memory(pool *p) { refuse_allocation(1 + take_below(p->in, 16)); }

void fuzz(input *in) {
  /* clang-format off */
  static void (*const steps[])(pool *) = {
      call_op, call_op, call_op, call_op, call_op, call_near_a_sample, call_near_a_sample,
      make_tensor, make_tensor, use_closure, record_views, move, cast, copy, fill, print,
      name_axes, subscript, join, run_short_of_memory};
  /* clang-format on */
  pool p;
  pool_start(&p, in);
  make_tensor(&p);
  for (int i = 0; i < MOST_STEPS && in->count > 0; i++) take_one_of(in, steps)(&p);
  pool_end(&p);
}
