/* Giving up the GIL, and waiting for the threads that have. */
#ifndef VF_PYTHON_GIL_H
#define VF_PYTHON_GIL_H

#include "python/binding.h"

bool vfpy_watch_forks(void);

/* Gives up the GIL if `wanted`; vfpy_relock takes the result, which may be NULL. */
PyThreadState *vfpy_unlock(bool wanted);
void vfpy_relock(PyThreadState *state);

/* Returns once no other thread is inside the library, which holds while this one keeps the GIL. */
void vfpy_wait_until_alone(void);

/* Whether work on these tensors is long enough to give up the GIL for. Some may be NULL. */
bool vfpy_is_heavy(const vf_tensor *const *tensors, int count);

/* Writing a source with names to a target with an unnamed axis changes the target's names, which
 * other threads may be reading. If that can happen, this waits until the thread is alone, and
 * returns true: the write must then keep the GIL. Some of the sources may be NULL. */
bool vfpy_wait_if_renaming(const vf_tensor *target, const vf_tensor *const *sources, int count);

/* `status = call`, without the GIL if the tensors that follow are large. */
#define VFPY_RUN(status, call, ...)                                                          \
  do {                                                                                       \
    const vf_tensor *const touched[] = {__VA_ARGS__};                                        \
    PyThreadState *unlocked = vfpy_unlock(vfpy_is_heavy(touched, (int)VFPY_COUNT(touched))); \
    (status) = (call);                                                                       \
    vfpy_relock(unlocked);                                                                   \
  } while (0)

#endif
