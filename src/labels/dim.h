/* The dim object. */
#ifndef VF_LABELS_DIM_H
#define VF_LABELS_DIM_H

#include <stdatomic.h>
#include <viewfold/dims.h>

struct vf_dim {
  atomic_int_fast64_t references;
  int64_t size;
  vf_dim *sized_before; /* the link of a vf_sizing */
  char name[];
};

/* The dims that one call has given a size, so that it can take them back if it fails. A dim that
 * had its size is never written, and so threads may share it. */
typedef struct vf_sizing {
  vf_dim *last;
} vf_sizing;

vf_status vf_size_dim(vf_sizing *sizing, vf_dim *dim, int64_t size);

/* Passes on the status of the call, and undoes its sizes if that is a failure. */
vf_status vf_end_sizing(vf_sizing *sizing, vf_status status);

/* Refuses a dim that is NULL or has no size yet. */
vf_status vf_check_sized(const vf_dim *dim);

/* Refuses a malformed list, and a NULL in it. `what` names it in the message. */
vf_status vf_check_dims(vf_dims dims, const char *what);

#endif
