/* Spreading independent tasks over threads. */
#ifndef VF_CORE_PARALLEL_H
#define VF_CORE_PARALLEL_H

#include "core/call.h"

/* The least work, in elements of a simple op, that pays for one more thread.
 * docs/performance.md gives the measurement. */
#define VF_WORK_PER_THREAD 32768

#define VF_MAX_THREADS 1024

typedef vf_status vf_range_fn(vf_call *call, void *job, int64_t first, int64_t last);

/* The threads that vf_parallel would use. */
VF_INTERNAL int vf_team_size(int64_t count, int64_t work);

/* Runs the tasks [0, count) as one range per thread, each in this thread's floating-point modes.
 * The failure of the earliest range is the one reported, and its message reaches this thread. */
VF_INTERNAL vf_status vf_parallel(const char *name, int64_t count, int64_t work, vf_range_fn *run,
                                  void *job);

/* Where the i-th of `parts` nearly equal shares of `count` begins. */
static inline int64_t vf_share(int64_t count, int64_t parts, int64_t i) {
  return count / parts * i + vf_lesser(i, count % parts);
}

#endif
