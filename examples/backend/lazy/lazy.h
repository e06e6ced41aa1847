/* A viewfold back end for a lazy device without strides. It only records work, until something is
 * read. It knows no op by name, and yet runs every formula. To stay short, it has no lock, and so
 * is for one thread. */
#ifndef LAZY_BACKEND_H
#define LAZY_BACKEND_H

#include <viewfold/viewfold.h>

typedef struct lazy_device {
  struct step *first, *last;   /* the work that waits */
  struct memory *unused;       /* what may be freed after it */
  size_t uploaded, downloaded; /* bytes */
} lazy_device;

/* For vf_backend_new. The device must outlive the back end. */
vf_backend_table lazy_table(lazy_device *device);

#endif
