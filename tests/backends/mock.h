/* A back end for tests. It counts what it is asked to do, fails when told to, and aborts if the
 * library breaks a promise of <viewfold/backend.h>. */
#ifndef VF_TESTS_MOCK_H
#define VF_TESTS_MOCK_H

#include <stdatomic.h>

#include "calls.h"

/* What it has beyond the four functions. */
enum {
  FOUR_FUNCTIONS = 0,
  WITH_GATHER = 1,  /* and scatter and sync */
  WITH_NATIVES = 2, /* for some views and some ops */
  DECLINING = 4,    /* every other call that it may decline */
  ALL_FEATURES = 7
};

typedef struct traffic {
  _Atomic int64_t calls; /* that could have failed */
  _Atomic int64_t uploads, downloads, gathers, scatters, forwards, inverses, kernels, syncs;
  _Atomic int64_t transferred; /* bytes to and from the host */
  _Atomic int64_t moved;       /* bytes within the device */
} traffic;

typedef struct mock {
  vf_backend *backend;
  int features;
  traffic seen;
  int64_t failing; /* the call that fails: 1 is the first, and 0 is none */
  _Atomic int64_t buffers, chances, destroyed;
} mock;

/* mock_start is the other two, between which a test may change the table. */
vf_backend_table mock_table(mock *m, int features);
void mock_start_with(mock *m, const vf_backend_table *table);
void mock_start(mock *m, int features);

/* Releases the back end, which must then be gone along with all its buffers. */
void mock_stop(mock *m);

void forget_traffic(mock *m);

/* A buffer as a tensor on the host. */
vf_tensor *mock_borrow(vf_slot *slot, const vf_buffer *buffer);

#endif
