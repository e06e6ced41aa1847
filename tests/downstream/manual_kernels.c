/* Calls the ops of docs/kernels.md. */
#include <math.h>
#include <stdio.h>

#include "ops.h"

/* Releases the result, which must be the two numbers. */
static bool is(vf_status status, vf_tensor **result, double first, double second) {
  float items[2];
  const bool same = status == VF_OK && vf_numel(*result) == 2 &&
                    vf_to_array(*result, items, sizeof items) == VF_OK &&
                    fabs(items[0] / first - 1) < 1e-6 && fabs(items[1] / second - 1) < 1e-6;
  if (!same) printf("expected [%g, %g]: %s\n", first, second, vf_last_error());
  if (status == VF_OK) vf_release(*result);
  return same;
}

int main(void) {
  vf_tensor *huge = NULL, *frames = NULL, *x = NULL, *y = NULL;
  vf_tensor_list channels = {NULL, 0};
  bool right = !vf_from_array(&huge, VF_FLOAT32, VF_INTS(2), (const float[]){3e30F, 4e30F}) &&
               !vf_from_array(&frames, VF_FLOAT32, VF_INTS(4), (const float[]){1, -8, 2, 4}) &&
               !my_deinterleave(&channels, frames, 2, VF_AXIS(-1));
  if (right) x = vf_retain(channels.items[1]);
  right = right && is(my_smooth(&y, x, VF_AXIS(0), 0.25), &y, -8, -5) &&
          is(my_normalize(&y, huge, VF_ALL_AXES), &y, 0.6, 0.8) &&
          is(my_leaky_relu(&y, x, 0.5), &y, -4, 4) && is(my_flip(&y, x, VF_AXIS(0)), &y, 4, -8) &&
          is(my_weighted_median(&y, huge, VF_NO_AXES, false, NULL), &y, 3e30, 4e30);
  vf_tensor_list_release(&channels);
  vf_release(huge);
  vf_release(frames);
  vf_release(x);
  return !right;
}
