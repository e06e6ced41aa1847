/* Writes through a view on an OpenCL device, sums there, and runs the conformance suite. */
#include <stdio.h>
#include <stdlib.h>

#include "opencl.h"

/* Automake's exit status for a test that cannot run here. */
#define SKIPPED 77

static void must(vf_status status) {
  if (status == VF_OK) return;
  (void)fprintf(stderr, "%s\n", vf_last_error());
  exit(EXIT_FAILURE);
}

static void show_off(vf_backend *opencl) {
  const float elements[] = {1, 2, 3, 4, 5, 6};
  vf_tensor *on_host, *matrix, *transposed, *column, *sums;
  must(vf_from_array(&on_host, VF_FLOAT32, VF_INTS(2, 3), elements));
  must(vf_to_backend(&matrix, on_host, opencl));
  must(vf_transpose(&transposed, matrix, VF_AXIS(0), VF_AXIS(1)));
  must(vf_select(&column, transposed, VF_AXIS(0), 1));
  must(vf_fill_(column, VF_SCALAR(0)));
  must(vf_print(matrix, stdout));
  must(vf_sum(&sums, transposed, VF_AXES(0), false, VF_AUTO));
  must(vf_print(sums, stdout));
  vf_tensor *const all[] = {on_host, matrix, transposed, column, sums};
  for (size_t i = 0; i < sizeof all / sizeof all[0]; i++) vf_release(all[i]);
}

int main(void) {
  vf_backend *opencl;
  const vf_status status = opencl_backend_new(&opencl);
  if (status == VF_ERR_UNSUPPORTED) {
    puts(vf_last_error());
    return SKIPPED;
  }
  must(status);
  must(vf_backend_forbid_fallbacks(opencl, true));
  show_off(opencl);
  must(vf_backend_check(opencl));
  puts("opencl conforms");
  vf_backend_release(opencl);
  return EXIT_SUCCESS;
}
