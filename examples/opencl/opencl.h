/* A viewfold back end on OpenCL buffers. */
#ifndef OPENCL_BACKEND_H
#define OPENCL_BACKEND_H

#include <viewfold/viewfold.h>

/* On the first device of the first platform. With none, the status is VF_ERR_UNSUPPORTED. */
vf_status opencl_backend_new(vf_backend **result);

#endif
