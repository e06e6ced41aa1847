/* Runs the ops and the view of demo.lua, and some stock ops, on a .npy file or on made-up data. */
#include <stdio.h>
#include <stdlib.h>
#include <viewfold/viewfold.h>

#include "demo.h"

static void check(vf_status status) {
  if (status == VF_OK) return;
  (void)fprintf(stderr, "demo: %s\n", vf_last_error());
  exit(EXIT_FAILURE);
}

static void show(const char *title, const vf_tensor *tensor) {
  printf("\n%s\n", title);
  check(vf_print(tensor, stdout));
}

/* Four sensors, ten readings each, and a glitch for the trimmed mean to ignore. */
static vf_tensor *make_readings(void) {
  const int16_t readings[4][10] = {{20, 21, 21, 22, 23, 22, 21, 21, 20, 19},
                                   {18, 18, 19, 999, 20, 21, 20, 19, 19, 18},
                                   {25, 26, 27, 27, 28, 28, 27, 26, 25, 25},
                                   {11, 12, 12, 13, 15, 15, 14, 13, 12, 11}};
  vf_tensor *x;
  check(vf_from_array(&x, VF_INT16, VF_INTS(4, 10), readings));
  return x;
}

/* The views below want a matrix at least. */
static vf_tensor *load(const char *path) {
  vf_tensor *stored, *x;
  check(vf_load_npy(&stored, path));
  check(vf_coerce(&x, stored, VF_AUTO, VF_CAST_NO, VF_COPY_IF_NEEDED, 2));
  vf_release(stored);
  return x;
}

static void show_moments(const char *name, const vf_tensor *x) {
  vf_tensor *mean, *std;
  vf_scalar center, spread;
  check(vf_mean(&mean, x, VF_ALL_AXES, false, VF_FLOAT64));
  check(vf_std(&std, x, VF_ALL_AXES, 0, false));
  check(vf_item(&center, mean));
  check(vf_item(&spread, std));
  printf("%s has mean %g and standard deviation %g\n", name, center.real, spread.real);
  vf_release(mean);
  vf_release(std);
}

/* Each item along the first axis, such as an image, is scaled by itself. */
static void show_formula(const vf_tensor *x) {
  vf_axis axes[VF_MAX_RANK];
  vf_tensor *z, *first;
  for (int axis = 1; axis < vf_rank(x); axis++) axes[axis - 1] = VF_AXIS(axis);
  check(demo_standardize(&z, x, vf_axes_of(axes, vf_rank(x) - 1), 1e-5));
  printf("\nz = standardize(x, dim=all but 0), on the vectors of %s\n", vf_isa_name());
  show_moments("x", x);
  show_moments("z", z);
  check(vf_slice(&first, z, VF_AXIS(0), VF_NONE, VF_SCALAR(1), 1));
  show("z[:1]", first);
  vf_release(z);
  vf_release(first);
}

static void show_lane_kernel(const vf_tensor *x) {
  vf_tensor *trimmed, *first;
  check(demo_trimmed_mean(&trimmed, x, VF_AXIS(-1), 0.1, false));
  check(vf_slice(&first, trimmed, VF_AXIS(0), VF_NONE, VF_SCALAR(7), 1));
  show("trimmed_mean(x, dim=-1, cut=0.1)[:7]", first);
  vf_release(trimmed);
  vf_release(first);
}

static vf_closure *record_view(vf_tensor *x) {
  vf_tensor *thinned, *view;
  check(vf_record_views(x, true));
  check(demo_every_nth(&thinned, x, VF_AXIS(-1), 3));
  check(vf_transpose(&view, thinned, VF_AXIS(0), VF_AXIS(-1)));

  vf_closure *closure;
  char steps[128];
  check(vf_closure_of(&closure, view));
  vf_closure_format(closure, steps, sizeof steps);
  printf("\nclosure: %s\n", steps);
  show("that view of x", view);
  vf_release(thinned);
  vf_release(view);
  return closure;
}

static void replay_elsewhere(const vf_closure *closure) {
  const float numbers[2][7] = {{0, 1, 2, 3, 4, 5, 6}, {10, 11, 12, 13, 14, 15, 16}};
  vf_tensor *y, *view;
  check(vf_from_array(&y, VF_FLOAT32, VF_INTS(2, 7), numbers));
  check(vf_replay(&view, closure, y));
  show("y, of another shape and dtype", y);
  show("the closure replayed on y", view);
  vf_release(y);
  vf_release(view);
}

int main(int argc, char **argv) {
  vf_tensor *x = argc > 1 ? load(argv[1]) : make_readings();
  puts("x");
  check(vf_print(x, stdout));
  show_formula(x);
  show_lane_kernel(x);
  vf_closure *closure = record_view(x);
  replay_elsewhere(closure);
  vf_closure_release(closure);
  vf_release(x);
  return EXIT_SUCCESS;
}
