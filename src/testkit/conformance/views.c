/* A view must read as the host's does, and a write through it must change the same elements of its
 * base. Each is tried from the host and within the device, as those take different ways. */
#include "backends/device/device.h"
#include "testkit/conformance/trials.h"
#include "testkit/outcome.h"

/* Of a list. A long one is tried at even distances. */
#define MOST_PIECES 3

/* A view that repeats elements may have far more than its base. */
#define MOST_ELEMENTS (1 << 20)

/* Every byte counts, and hardly two elements are equal, so any that is misplaced shows. */
static void scramble(vf_tensor *root, vf_random *r) {
  const int values = vf_dtype_of(root) == VF_BOOL ? 2 : 256;
  unsigned char *bytes = vf_data(root);
  for (size_t i = (size_t)vf_numel(root) * vf_dtype_size(vf_dtype_of(root)); i-- > 0;)
    bytes[i] = (unsigned char)vf_random_below(r, values);
}

static vf_status try_reading(vf_trial *trial, const vf_tensor *actual, const vf_tensor *expected) {
  vf_tensor *copy;
  trial->moment = "when it is read";
  VF_TRY(vf_compare_tensors(actual, expected, VF_SAME_EXACTLY));
  trial->moment = "when it is cloned";
  VF_TRY(vf_clone(&copy, actual));
  const vf_status status = vf_compare_tensors(copy, expected, VF_SAME_EXACTLY);
  vf_release(copy);
  return status;
}

/* The dtype is drawn from all of them. */
static vf_status try_casting(vf_trial *trial, const vf_tensor *actual, const vf_tensor *expected) {
  const vf_dtype dtype = (vf_dtype)(VF_BOOL + vf_random_below(trial->random, VF_FLOAT64));
  vf_tensor *there = NULL, *here = NULL;
  trial->moment = "when it is cast";
  vf_status status = vf_cast(&there, actual, dtype);
  if (status == VF_OK) status = vf_cast(&here, expected, dtype);
  if (status == VF_OK) status = vf_compare_tensors(there, here, VF_SAME_EXACTLY);
  vf_release(here);
  vf_release(there);
  return status;
}

static vf_status try_copying(vf_trial *trial, vf_tensor *actual, vf_tensor *expected) {
  vf_tensor *values, *moved = NULL;
  trial->moment = "after a copy into it";
  VF_TRY(vf_empty(&values, vf_dtype_of(expected), vf_sizes(expected)));
  scramble(values, trial->random);
  vf_status status = vf_copy_(expected, values);
  if (status == VF_OK) status = vf_to_backend(&moved, values, trial->backend);
  if (status == VF_OK) status = vf_copy_(actual, moved);
  if (status == VF_OK) status = vf_compare_inputs(trial);
  vf_release(moved);
  vf_release(values);
  return status == VF_ERR_OVERLAP ? VF_OK : status;
}

static vf_status try_filling(vf_trial *trial, vf_tensor *actual, vf_tensor *expected) {
  trial->moment = "after it is filled";
  VF_TRY(vf_fill_(expected, vf_scalar_bool(true)));
  VF_TRY(vf_fill_(actual, vf_scalar_bool(true)));
  return vf_compare_inputs(trial);
}

vf_status vf_try_view(vf_trial *trial) {
  scramble(trial->sample->self, trial->random);
  VF_TRY(vf_move_inputs(trial));
  trial->moment = "when it is made";
  VF_TRY(vf_run_sample(&trial->expected, trial->sample));
  VF_TRY(vf_run_sample(&trial->actual, &trial->moved));
  const int64_t count = trial->expected.count;
  for (int64_t i = count - 1; i >= 0; i -= vf_divide_up(count, MOST_PIECES)) {
    vf_tensor *actual = trial->actual.items[i], *expected = trial->expected.items[i];
    if (vf_numel(expected) > MOST_ELEMENTS) continue;
    VF_TRY(try_reading(trial, actual, expected));
    if (vf_as_device(trial->backend)->table.copy) VF_TRY(try_casting(trial, actual, expected));
    VF_TRY(try_copying(trial, actual, expected));
    VF_TRY(try_filling(trial, actual, expected));
  }
  return VF_OK;
}
