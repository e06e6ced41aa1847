/* A tape for reverse-mode differentiation, and a softmax classifier that it trains.
 *
 *     cc tape.c $(pkg-config --cflags --libs viewfold) -lm
 *     ./a.out [FEATURES.npy LABELS.npy]
 *
 * The tape knows no op by name: the op table gives each op's backward, and a closure a view's.
 * Copies, joins and subscripts are in no table, and each has a function for its gradient. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <viewfold/viewfold.h>

static void check(vf_status status) {
  if (status == VF_OK) return;
  (void)fprintf(stderr, "tape: %s\n", vf_last_error());
  exit(EXIT_FAILURE);
}

static void *allocate(int64_t count, size_t item_bytes) {
  void *memory = calloc((size_t)count + 1, item_bytes);
  if (memory) return memory;
  (void)fputs("tape: out of memory\n", stderr);
  exit(EXIT_FAILURE);
}

/* ---- The tape ---- */

/* One call. It owns its values and their gradients. It only borrows its arguments, so they and the
 * lists in them must last until the tape is differentiated. */
typedef struct entry {
  struct entry *previous;
  void (*back)(const struct entry *e); /* passes the gradients on; NULL for a parameter */
  int64_t count;
  vf_tensor **values, **grads; /* a gradient is NULL until the loss is found to use its value */
  const vf_tensor *self;
  const vf_op *op;
  vf_value args[VF_MAX_PARAMS];
  vf_tensor_list joined;
  vf_subscripts at;
} entry;

static entry *tape; /* the latest entry */

static entry *push(entry call) {
  entry *e = allocate(1, sizeof *e);
  *e = call;
  e->values = allocate(e->count, sizeof(vf_tensor *));
  e->grads = allocate(e->count, sizeof(vf_tensor *));
  e->previous = tape;
  return tape = e;
}

static entry *pop(void) {
  entry *e = tape;
  tape = e->previous;
  return e;
}

static void discard(entry *e) {
  for (int64_t i = 0; i < e->count; i++) {
    vf_release(e->values[i]);
    vf_release(e->grads[i]);
  }
  free(e->values);
  free(e->grads);
  free(e);
}

/* Where the gradient of a value is kept; NULL for a constant. Integers and bools are constants. */
static vf_tensor **grad_of(const vf_tensor *value) {
  if (!value || vf_can_cast(vf_dtype_of(value), VF_INT64, VF_CAST_SAME_KIND)) return NULL;
  for (entry *e = tape; e; e = e->previous)
    for (int64_t i = 0; i < e->count; i++)
      if (e->values[i] == value) return &e->grads[i];
  return NULL;
}

/* Adds `grad` to the gradient of `value`, and releases it. */
static void send(const vf_tensor *value, vf_tensor *grad) {
  vf_tensor **total = grad_of(value);
  if (total && *total) check(vf_add_out(*total, *total, grad));
  if (total && !*total) *total = vf_retain(grad);
  vf_release(grad);
}

static bool is_used(const entry *e) {
  for (int64_t i = 0; i < e->count; i++)
    if (e->grads[i]) return true;
  return false;
}

/* Runs the tape backwards, and leaves only the parameters on it. */
static void differentiate(const vf_tensor *loss) {
  vf_tensor *one;
  check(vf_clone(&one, loss));
  check(vf_fill_(one, VF_SCALAR(1)));
  send(loss, one);
  for (entry **link = &tape; *link;) {
    entry *e = *link;
    if (!e->back) {
      link = &e->previous;
      continue;
    }
    *link = e->previous;
    if (is_used(e)) e->back(e);
    discard(e);
  }
}

/* Holds a copy of `initial`, which it releases. */
static vf_tensor *parameter(vf_tensor *initial) {
  entry *e = push((entry){.count = 1});
  check(vf_clone(e->values, initial));
  vf_release(initial);
  return e->values[0];
}

/* ---- Copies, joins and subscripts ---- */

static void back_through_copy(const entry *e) {
  vf_tensor *grad;
  check(vf_copy_backward(&grad, e->self, e->grads[0]));
  send(e->self, grad);
}

/* A row-major copy. VF_AUTO keeps the dtype. */
static vf_tensor *copy(const vf_tensor *self, vf_dtype dtype) {
  entry *e = push((entry){.back = back_through_copy, .count = 1, .self = self});
  check(vf_coerce(e->values, self, dtype, VF_CAST_UNSAFE, VF_COPY_ALWAYS, 0));
  return e->values[0];
}

static void back_through_join(const entry *e) {
  vf_tensor_list grads;
  const vf_axis axis = e->args[0].axis;
  check(e->args[1].boolean ? vf_stack_backward(&grads, e->joined, e->grads[0], axis)
                           : vf_cat_backward(&grads, e->joined, e->grads[0], axis, NULL));
  for (int64_t i = 0; i < grads.count; i++) send(e->joined.items[i], vf_retain(grads.items[i]));
  vf_tensor_list_release(&grads);
}

static vf_tensor *join(vf_tensor_list tensors, vf_axis axis, bool stacks) {
  entry *e = push((entry){.back = back_through_join,
                          .count = 1,
                          .args = {{.axis = axis}, {.boolean = stacks}},
                          .joined = tensors});
  check((stacks ? vf_stack_at : vf_cat_at)(e->values, tensors, axis));
  return e->values[0];
}

static void back_through_index(const entry *e) {
  vf_tensor *grad;
  check(vf_index_backward(&grad, e->self, e->grads[0], e->at));
  send(e->self, grad);
}

static vf_tensor *subscript(vf_tensor *self, vf_subscripts at) {
  entry *e = push((entry){.back = back_through_index, .count = 1, .self = self, .at = at});
  check(vf_record_views(self, true));
  check(vf_index(e->values, self, at));
  return e->values[0];
}

/* ---- Views ---- */

/* A view's gradient goes straight to its base, since a step such as as_strided may reach elements
 * that the view before it lacks. */
static void back_through_views(const entry *e) {
  for (int64_t i = 0; i < e->count; i++) {
    const vf_tensor *base = vf_base_of(e->values[i]);
    vf_closure *closure;
    vf_tensor *grad;
    if (!e->grads[i] || !grad_of(e->self)) continue;
    check(vf_closure_of(&closure, e->values[i]));
    check(vf_replay_adjoint(&grad, closure, base, e->grads[i]));
    send(base, grad);
    vf_closure_release(closure);
  }
}

static vf_tensor **push_views(const vf_op *op, vf_tensor *self, const vf_value *args) {
  vf_tensor *one;
  vf_tensor_list views = {&one, 1};
  const bool is_list = vf_op_describe(op)->list;
  check(vf_record_views(self, true));
  check(is_list ? vf_op_call_list(op, &views, self, args) : vf_op_call(op, &one, self, args));
  entry *e = push((entry){.back = back_through_views, .count = views.count, .self = self});
  for (int64_t i = 0; i < views.count; i++)
    e->values[i] = is_list ? vf_retain(views.items[i]) : one;
  if (is_list) vf_tensor_list_release(&views);
  return e->values;
}

/* A step such as reshape may have to copy, and no closure leads across that. The tape then makes
 * the copy itself, and takes the view of that. */
static vf_tensor **view(const vf_op *op, vf_tensor *self, const vf_value *args) {
  vf_tensor **views = push_views(op, self, args);
  bool is_cut_off = false;
  for (int64_t i = 0; i < tape->count; i++)
    is_cut_off |= vf_base_of(views[i]) != vf_base_of(self) || !grad_of(vf_base_of(self));
  if (!is_cut_off || !grad_of(self)) return views;
  discard(pop());
  return push_views(op, copy(self, VF_AUTO), args);
}

/* ---- Ops ---- */

/* A backward op gives a gradient for each tensor that is not described as of integers or bools. */
static bool has_gradient(vf_dtype described) {
  return described == VF_AUTO || !vf_can_cast(described, VF_INT64, VF_CAST_SAME_KIND);
}

static void back_through_op(const entry *e) {
  const vf_op_info *info = vf_op_describe(e->op);
  const vf_op *backward;
  unsigned taken;
  vf_value args[VF_MAX_RESULTS + VF_MAX_PARAMS], *next = args;
  check(vf_find_backward_all(&backward, &taken, NULL, info->name));
  for (int i = 0; i < info->result_count; i++) {
    if (taken >> i & 1) {
      (next++)->tensor = e->grads[i];
    } else if (e->grads[i]) {
      (void)fprintf(stderr, "tape: %s has no gradient for %s\n", info->name, info->result_names[i]);
      exit(EXIT_FAILURE);
    }
  }
  for (int i = 0; i < info->param_count; i++) next[i] = e->args[i];

  vf_tensor *grads[VF_MAX_RESULTS], **grad = grads;
  check(vf_op_call(backward, grads, e->self, args));
  if (has_gradient(info->self_dtype)) send(e->self, *grad++);
  const vf_param_info *param;
  for (int i = 0; (param = vf_op_param(e->op, i)); i++)
    if (param->type == VF_TYPE_TENSOR && has_gradient(param->dtype))
      send(e->args[i].tensor, *grad++);
}

/* APPLY_ALL gives the results of any stock op or view, and APPLY the first of them. */
#define APPLY_ALL(name, self, ...) apply(name, self, (vf_value[VF_MAX_PARAMS]){__VA_ARGS__})
#define APPLY(...) APPLY_ALL(__VA_ARGS__)[0]

static vf_tensor **apply(const char *name, vf_tensor *self, const vf_value *args) {
  const vf_op *op;
  check(vf_find_op(&op, NULL, name));
  const vf_op_info *info = vf_op_describe(op);
  if (info->kind == VF_OP_VIEW) return view(op, self, args);
  entry *e =
      push((entry){.back = back_through_op, .count = info->result_count, .self = self, .op = op});
  for (int i = 0; i < info->param_count; i++) e->args[i] = args[i];
  check(vf_op_call(op, e->values, self, args));
  return e->values;
}

/* ---- The classifier ---- */

enum { STEPS = 100, SAMPLES = 120, FEATURES = 8, CLASSES = 3 };

/* Each class is a noisy cloud around a point of its own. */
static void invent(vf_tensor **features, vf_tensor **labels) {
  float x[SAMPLES][FEATURES];
  int64_t y[SAMPLES];
  for (int i = 0; i < SAMPLES; i++) {
    y[i] = i % CLASSES;
    for (int k = 0; k < FEATURES; k++)
      x[i][k] = (float)(sin((double)(y[i] + 1) * k) + sin(i * i + 7.0 * k * i));
  }
  check(vf_from_array(features, VF_FLOAT32, VF_INTS(SAMPLES, FEATURES), x));
  check(vf_from_array(labels, VF_INT64, VF_INTS(SAMPLES), y));
}

static vf_tensor *filled(vf_ints sizes, double value) {
  vf_tensor *tensor;
  check(vf_empty(&tensor, VF_FLOAT32, sizes));
  check(vf_fill_(tensor, VF_SCALAR(value)));
  return tensor;
}

static double number(const vf_tensor *tensor) {
  vf_scalar value;
  check(vf_item(&value, tensor));
  return value.kind == VF_SCALAR_FLOAT ? value.real : (double)value.integer;
}

static void descend(const vf_tensor *rate) {
  for (entry *e = tape; e; e = e->previous) {
    if (!e->grads[0]) continue;
    check(vf_mul_out(e->grads[0], e->grads[0], rate));
    check(vf_sub_out(e->values[0], e->values[0], e->grads[0]));
    vf_release(e->grads[0]);
    e->grads[0] = NULL;
  }
}

/* 0, 1, 2, ... */
static vf_tensor *count_to(int64_t count) {
  vf_tensor *numbers;
  check(vf_empty(&numbers, VF_INT64, VF_INTS(count)));
  for (int64_t i = 0; i < count; i++) ((int64_t *)vf_data(numbers))[i] = i;
  return numbers;
}

/* x is [samples, features], and y is [samples]. The weights see each normalised sample, and then
 * its lowest and its highest feature. */
static void train(vf_tensor *x, const vf_tensor *y, int64_t classes) {
  const vf_value across = {.axes = VF_AXES(-1)}, last = {.axis = VF_AXIS(-1)};
  vf_tensor *gain = parameter(filled(VF_INTS(vf_size(x, 1)), 1));
  vf_tensor *shift = parameter(filled(VF_INTS(vf_size(x, 1)), 0));
  vf_tensor *weights = parameter(filled(VF_INTS(classes, vf_size(x, 1) + 2), 0));
  vf_tensor *rate = filled(VF_NO_INTS, 0.2), *rows = count_to(vf_size(x, 0));
  for (int step = 0; step <= STEPS; step++) {
    vf_tensor *t =
        APPLY("layer_norm", x, across, {.tensor = gain}, {.tensor = shift}, {.real = 1e-5});
    vf_tensor **ends = APPLY_ALL("aminmax", t, across, {.boolean = true});
    t = join((vf_tensor_list){(vf_tensor *[]){t, ends[0], ends[1]}, 3}, last.axis, false);
    t = APPLY("unsqueeze", t, {.axis = VF_AXIS(1)});
    t = APPLY("vecdot", t, {.tensor = weights}, across);
    t = subscript(APPLY("log_softmax", t, last), VF_AT(rows, y));
    t = APPLY("mean", APPLY("neg", t, {0}), {.axes = VF_ALL_AXES});
    if (step % 20 == 0) printf("step %3d: loss %.4f\n", step, number(t));
    differentiate(t);
    descend(rate);
  }
  vf_release(rows);
  vf_release(rate);
}

int main(int argc, char **argv) {
  vf_tensor *features, *labels, *floats, *x, *y, *highest;
  if (argc == 3) {
    check(vf_load_npy(&features, argv[1]));
    check(vf_load_npy(&labels, argv[2]));
  } else if (argc == 1) {
    invent(&features, &labels);
  } else {
    (void)fputs("usage: tape [FEATURES.npy LABELS.npy]\n", stderr);
    return EXIT_FAILURE;
  }
  check(vf_cast(&floats, features, VF_FLOAT32));
  check(vf_reshape(&x, floats, VF_INTS(vf_size(features, 0), -1)));
  check(vf_reshape(&y, labels, VF_INTS(vf_size(features, 0))));
  check(vf_amax(&highest, y, VF_ALL_AXES, false));
  train(x, y, (int64_t)fmin(number(highest), INT32_MAX) + 1);

  vf_tensor *spent[] = {features, labels, floats, x, y, highest};
  for (size_t i = 0; i < sizeof spent / sizeof spent[0]; i++) vf_release(spent[i]);
  while (tape) discard(pop());
  return EXIT_SUCCESS;
}
