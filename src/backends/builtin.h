/* The built-in back ends that know stock ops, and so lie above the generated code. */
#ifndef VF_BACKENDS_BUILTIN_H
#define VF_BACKENDS_BUILTIN_H

#include <viewfold/backend.h>

vf_backend *vf_sparse_backend(void);

extern const vf_backend_table vf_packed_table;
void vf_add_packed_natives(vf_backend *backend);

/* Opens the device, once, and fills in its table. */
vf_status vf_open_opencl(vf_backend_table *table);

#endif
