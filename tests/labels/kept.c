#include "kept.h"

enum { ROOM = 8192 };

static vf_tensor *tensors[ROOM];
static vf_dim *dims[ROOM];
static int tensor_count, dim_count;

vf_tensor *kept(vf_tensor *tensor) {
  assert_true(tensor_count < ROOM);
  return tensors[tensor_count++] = tensor;
}

vf_dim *sized_dim(const char *name, int64_t size) {
  assert_true(dim_count < ROOM);
  assert_ok(vf_dim_new(&dims[dim_count], name, size));
  return dims[dim_count++];
}

vf_dim *new_dim(const char *name) { return sized_dim(name, VF_UNSIZED); }

vf_tensor *moved_to(const char *backend, const vf_tensor *tensor) {
  vf_backend *found;
  assert_ok(vf_find_backend(&found, backend));
  return CALL(vf_to_backend, tensor, found);
}

/* The dims go first, which the tensors that are bound to them must survive. */
int release_kept(void **state) {
  (void)state;
  while (dim_count > 0) vf_dim_release(dims[--dim_count]);
  while (tensor_count > 0) vf_release(tensors[--tensor_count]);
  return 0;
}

void check_axes(const vf_tensor *tensor, const char *expected, const char *file, int line) {
  char text[256];
  vf_format(tensor, text, sizeof text);
  text[strcspn(text, "\n")] = '\0';
  _assert_string_equal(text + strcspn(text, "(["), expected, file, line);
}
