/* The built-in back ends that find.c sets up. Packed and sparse call the generated setters of stock
 * views, so this part of the library lies above the generated code. */
#ifndef VF_BACKENDS_BUILTIN_H
#define VF_BACKENDS_BUILTIN_H

#include <viewfold/backend.h>

vf_backend *vf_sparse_backend(void);

extern const vf_backend_table vf_packed_table;
void vf_add_packed_natives(vf_backend *backend);

/* Opens the device and fills in its table. The caller serialises the calls, and makes no more after
 * one has succeeded. */
vf_status vf_open_opencl(vf_backend_table *table);

#endif
