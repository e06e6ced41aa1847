/* A tape for reverse-mode differentiation, and a softmax classifier that it trains.
 *
 *     cc tape.c $(pkg-config --cflags --libs viewfold) -lm
 *     ./a.out [FEATURES.npy LABELS.npy]
 *
 * The tape knows no op by name: the op table gives each op's backward, and a closure a view's. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <viewfold/viewfold.h>

static void check(vf_status status) {
  if (status == VF_OK) return;
  (void)fprintf(stderr, "tape: %s\n", vf_last_error());
  exit(EXIT_FAILURE);
}

/* ---- The tape ---- */

typedef struct entry {
  vf_tensor *value, *grad, *self;
  const vf_op *op;                  /* NULL for a parameter */
  vf_value args[1 + VF_MAX_PARAMS]; /* room for grad, and then the op's own */
} entry;

static entry tape[32];
static int length;

static vf_tensor *parameter(vf_tensor *value) {
  return (tape[length++] = (entry){.value = value}).value;
}

#define APPLY(name, self, ...) apply(name, self, (vf_value[VF_MAX_PARAMS]){__VA_ARGS__})

static vf_tensor *apply(const char *name, vf_tensor *self, const vf_value *args) {
  entry *e = &tape[length++];
  *e = (entry){.self = self};
  for (int i = 0; i < VF_MAX_PARAMS; i++) e->args[i + 1] = args[i];
  check(vf_find_op(&e->op, NULL, name));
  check(vf_record_views(self, true));
  check(vf_op_call(e->op, &e->value, self, args));
  return e->value;
}

/* Adds `grad` to the gradient of `value`, if that is on the tape, and releases it. */
static void send(const vf_tensor *value, vf_tensor *grad) {
  for (entry *e = tape; e < tape + length; e++)
    if (e->value == value)
      check(e->grad ? vf_add_out(e->grad, e->grad, grad) : vf_clone(&e->grad, grad));
  vf_release(grad);
}

static void back_through_view(const entry *e) {
  vf_closure *closure;
  vf_tensor *grad;
  check(vf_closure_of(&closure, e->value));
  check(vf_replay_adjoint(&grad, closure, vf_base_of(e->value), e->grad));
  send(vf_base_of(e->value), grad);
  vf_closure_release(closure);
}

/* There is a gradient for self, and for each tensor argument that is not of integers. */
static void back_through_op(entry *e) {
  const vf_op *backward;
  vf_tensor *grads[VF_MAX_RESULTS];
  e->args[0].tensor = e->grad;
  check(vf_find_backward(&backward, NULL, vf_op_describe(e->op)->name));
  check(vf_op_call(backward, grads, e->self, e->args));
  send(e->self, grads[0]);
  const vf_param_info *param;
  for (int i = 0, next = 1; (param = vf_op_param(e->op, i)); i++)
    if (param->type == VF_TYPE_TENSOR && param->dtype == VF_AUTO)
      send(e->args[i + 1].tensor, grads[next++]);
}

/* Runs the tape backwards from its last value, and leaves only the parameters on it. */
static void differentiate(void) {
  check(vf_from_scalar(&tape[length - 1].grad, VF_SCALAR(1), tape[length - 1].value));
  for (entry *e = &tape[length - 1]; e->op; e--, length--) {
    if (vf_op_describe(e->op)->kind == VF_OP_VIEW)
      back_through_view(e);
    else
      back_through_op(e);
    vf_release(e->value);
    vf_release(e->grad);
  }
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
  for (entry *e = tape; e < tape + length; e++) {
    check(vf_mul_out(e->grad, e->grad, rate));
    check(vf_sub_out(e->value, e->value, e->grad));
    check(vf_fill_(e->grad, VF_SCALAR(0)));
  }
}

/* x is [samples, features], and y is [samples, 1]. */
static void train(vf_tensor *x, const vf_tensor *y, int64_t classes) {
  const vf_value across = {.axes = VF_AXES(-1)}, last = {.axis = VF_AXIS(-1)};
  vf_tensor *gain = parameter(filled(VF_INTS(vf_size(x, 1)), 1));
  vf_tensor *shift = parameter(filled(VF_INTS(vf_size(x, 1)), 0));
  vf_tensor *weights = parameter(filled(VF_INTS(classes, vf_size(x, 1)), 0));
  vf_tensor *rate = filled(VF_NO_INTS, 0.2);
  for (int step = 0; step <= STEPS; step++) {
    vf_tensor *t =
        APPLY("layer_norm", x, across, {.tensor = gain}, {.tensor = shift}, {.real = 1e-5});
    t = APPLY("unsqueeze", t, {.axis = VF_AXIS(1)});
    t = APPLY("vecdot", t, {.tensor = weights}, across);
    t = APPLY("log_softmax", t, last);
    t = APPLY("gather", t, last, {.tensor = y});
    t = APPLY("mean", APPLY("neg", t, {0}), {.axes = VF_ALL_AXES});
    if (step % 20 == 0) printf("step %3d: loss %.4f\n", step, number(t));
    differentiate();
    descend(rate);
  }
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
  check(vf_reshape(&y, labels, VF_INTS(vf_size(features, 0), 1)));
  check(vf_amax(&highest, y, VF_ALL_AXES, false));
  train(x, y, (int64_t)fmin(number(highest), INT32_MAX) + 1);

  vf_tensor *spent[] = {features, labels, floats, x, y, highest};
  for (size_t i = 0; i < sizeof spent / sizeof spent[0]; i++) vf_release(spent[i]);
  for (entry *e = tape; e < tape + length; e++) {
    vf_release(e->value);
    vf_release(e->grad);
  }
  return EXIT_SUCCESS;
}
