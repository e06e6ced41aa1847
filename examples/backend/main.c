/* Writes through a view on the back end, sums there, and runs the conformance suite. */
#include <stdio.h>
#include <stdlib.h>

#include "dense.h"

static void must(vf_status status) {
  if (status == VF_OK) return;
  (void)fprintf(stderr, "%s\n", vf_last_error());
  exit(EXIT_FAILURE);
}

static void show_off(vf_backend *dense) {
  const float elements[] = {1, 2, 3, 4, 5, 6};
  vf_tensor *on_host, *matrix, *transposed, *column, *sums;
  must(vf_from_array(&on_host, VF_FLOAT32, VF_INTS(2, 3), elements));
  must(vf_to_backend(&matrix, on_host, dense));
  must(vf_transpose(&transposed, matrix, VF_AXIS(0), VF_AXIS(1)));
  must(vf_select(&column, transposed, VF_AXIS(0), 1));
  must(vf_fill_(column, VF_SCALAR(0)));
  must(vf_print(matrix, stdout));
  must(vf_sum(&sums, transposed, VF_AXES(1), false, VF_AUTO));
  must(vf_print(sums, stdout));
  vf_tensor *const all[] = {on_host, matrix, transposed, column, sums};
  for (size_t i = 0; i < sizeof all / sizeof all[0]; i++) vf_release(all[i]);
}

int main(void) {
  vf_backend *dense;
  must(dense_backend_new(&dense));
  must(vf_backend_forbid_fallbacks(dense, true));
  show_off(dense);
  must(vf_backend_check(dense));
  puts("dense conforms");
  vf_backend_release(dense);
  return EXIT_SUCCESS;
}
