/* When a call gives up the GIL, and how a thread waits for the calls that have done so. */
#include "python/gil.h"

#include <pthread.h>
#include <time.h>

/* Below this many elements a kernel is over in microseconds, while winning the GIL back from a
 * busy thread takes milliseconds. */
#define HEAVY_ELEMENTS 32768

/* Both are guarded by the GIL. */
static int unlocked_calls, waiting_threads;

static void forget_other_threads(void) { unlocked_calls = waiting_threads = 0; }

bool vfpy_watch_forks(void) {
  return pthread_atfork(NULL, NULL, forget_other_threads) == 0 || PyErr_NoMemory();
}

/* While a thread waits to be alone, new calls keep the GIL, so that the wait ends. */
PyThreadState *vfpy_unlock(bool wanted) {
  if (!wanted || waiting_threads > 0) return NULL;
  unlocked_calls++;
  return PyEval_SaveThread();
}

void vfpy_relock(PyThreadState *state) {
  if (!state) return;
  PyEval_RestoreThread(state);
  unlocked_calls--;
}

void vfpy_wait_until_alone(void) {
  waiting_threads++;
  while (unlocked_calls > 0) {
    PyThreadState *state = PyEval_SaveThread();
    nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    PyEval_RestoreThread(state);
  }
  waiting_threads--;
}

static int count_names(const vf_tensor *tensor) {
  int count = 0;
  for (int axis = 0; tensor && axis < vf_rank(tensor); axis++)
    count += vf_name(tensor, axis) != NULL;
  return count;
}

bool vfpy_wait_if_renaming(const vf_tensor *target, const vf_tensor *const *sources, int count) {
  for (int i = 0; i < count; i++) {
    if (sources[i] == target || count_names(sources[i]) == 0) continue;
    if (count_names(target) == vf_rank(target)) return false;
    vfpy_wait_until_alone();
    return true;
  }
  return false;
}

/* vf_numel leaves out the axes that are bound to dims. */
static double count_elements(const vf_tensor *tensor) {
  const vf_dims bound = vf_bound_dims(tensor);
  double count = (double)vf_numel(tensor);
  for (int64_t i = 0; i < bound.count; i++) count *= (double)vf_dim_size(bound.items[i]);
  return count;
}

static bool same_shape(const vf_tensor *a, const vf_tensor *b) {
  const vf_ints x = vf_sizes(a), y = vf_sizes(b);
  return vf_bound_dims(a).count == 0 && x.count == y.count &&
         memcmp(x.items, y.items, (size_t)x.count * sizeof(int64_t)) == 0;
}

/* Tensors of different shapes may broadcast to as much as the product of their sizes. */
bool vfpy_is_heavy(const vf_tensor *const *tensors, int count) {
  double work = count_elements(tensors[0]);
  for (int i = 1; i < count && work < HEAVY_ELEMENTS; i++)
    if (tensors[i] && !same_shape(tensors[i], tensors[0])) work *= count_elements(tensors[i]);
  return work >= HEAVY_ELEMENTS;
}
