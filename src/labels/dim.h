/* The dim object. */
#ifndef VF_LABELS_DIM_H
#define VF_LABELS_DIM_H

#include <stdatomic.h>
#include <viewfold/dims.h>

struct vf_dim {
  atomic_int_fast64_t references;
  int64_t size;
  vf_dim *next_in_log; /* see vf_size_log */
  char name[];
};

/* An undo log: the dims that got their size during one call, as a linked list. A dim that already
 * has a size is never written, and so threads may share it. */
typedef struct vf_size_log {
  vf_dim *last;
} vf_size_log;

/* Gives an unsized dim this size, and logs it. Refuses a dim that has another size. */
vf_status vf_bind_size(vf_size_log *size_log, vf_dim *dim, int64_t size);

/* Returns `status`. If that is a failure, the logged dims are made unsized again. */
vf_status vf_undo_sizes_on_failure(vf_size_log *size_log, vf_status status);

/* Refuses a dim that is NULL or has no size yet. */
vf_status vf_check_sized(const vf_dim *dim);

/* Refuses a malformed list, and a NULL in it. `what` names it in the message. */
vf_status vf_check_dims(vf_dims dims, const char *what);

#endif
