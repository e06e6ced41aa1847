/* A viewfold back end for a device that holds nothing but dense buffers. */
#ifndef DENSE_BACKEND_H
#define DENSE_BACKEND_H

#include <viewfold/viewfold.h>

vf_status dense_backend_new(vf_backend **result);

#endif
