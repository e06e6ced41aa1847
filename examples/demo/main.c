/* Runs the op and the view of demo.lua, and then their gradients, on a .npy file or on made-up
 * data. */
#include <stdio.h>
#include <stdlib.h>
#include <viewfold/viewfold.h>

#include "demo.h"

#define EPS 1e-5
enum { MOST_SHOWN = 7 };

static void check(vf_status status) {
  if (status == VF_OK) return;
  (void)fprintf(stderr, "demo: %s\n", vf_last_error());
  exit(EXIT_FAILURE);
}

/* One line: the shape of a float32 tensor, and the start of its first row. */
static void show(const char *title, const vf_tensor *tensor) {
  const int64_t length = vf_numel(tensor) > 0 ? vf_size(tensor, -1) : 0;
  const float *row = vf_data(tensor);
  printf("%-28s %-12s", title, vf_show_ints(vf_sizes(tensor)).text);
  for (int64_t i = 0; i < length && i < MOST_SHOWN; i++)
    printf(" %7.4g", row[i * vf_stride(tensor, -1)]);
  puts(length > MOST_SHOWN ? " ..." : "");
}

/* As float32, with at least one axis. */
static vf_tensor *read_input(const char *path) {
  const int16_t readings[2][7] = {{20, 21, 23, 26, 24, 21, 19}, {11, 12, 12, 13, 15, 15, 14}};
  vf_tensor *stored, *x;
  check(path ? vf_load_npy(&stored, path)
             : vf_from_array(&stored, VF_INT16, VF_INTS(2, 7), readings));
  check(vf_coerce(&x, stored, VF_FLOAT32, VF_CAST_UNSAFE, VF_COPY_IF_NEEDED, 1));
  vf_release(stored);
  return x;
}

static vf_closure *record_view(vf_tensor *z) {
  vf_tensor *tail, *view;
  check(vf_record_views(z, true));
  check(vf_slice(&tail, z, VF_AXIS(-1), VF_SCALAR(1), VF_NONE, 1));
  check(demo_every_nth(&view, tail, 2));
  show("v = every_nth(z[..., 1:], 2)", view);

  vf_closure *closure;
  char steps[128];
  check(vf_closure_of(&closure, view));
  vf_closure_format(closure, steps, sizeof steps);
  printf("%-28s %s\n", "the closure from z to v", steps);
  vf_release(tail);
  vf_release(view);
  return closure;
}

/* The gradient of sum(v) goes back through the view by the closure's adjoint, and then through the
 * op by the backward op that was derived from its formula. */
static void show_gradients(const vf_closure *closure, const vf_tensor *x, const vf_tensor *z) {
  vf_tensor *view, *grad_v, *grad_z, *grad_x;
  check(vf_replay(&view, closure, x));
  show("the closure replayed on x", view);

  check(vf_empty(&grad_v, VF_FLOAT32, vf_sizes(view)));
  check(vf_fill_(grad_v, VF_SCALAR(1)));
  check(vf_replay_adjoint(&grad_z, closure, z, grad_v));
  show("gradient of sum(v) for z", grad_z);
  check(demo_standardize_backward(&grad_x, x, grad_z, VF_AXES(-1), EPS));
  show("gradient of sum(v) for x", grad_x);
  vf_release(view);
  vf_release(grad_v);
  vf_release(grad_z);
  vf_release(grad_x);
}

int main(int argc, char **argv) {
  vf_tensor *x = read_input(argc > 1 ? argv[1] : NULL), *z;
  show("x", x);
  check(demo_standardize(&z, x, VF_AXES(-1), EPS));
  show("z = standardize(x, -1)", z);
  vf_closure *closure = record_view(z);
  show_gradients(closure, x, z);
  vf_closure_release(closure);
  vf_release(z);
  vf_release(x);
  return EXIT_SUCCESS;
}
