/* Printing, and NumPy's .npy files. */
#ifndef VIEWFOLD_IO_H
#define VIEWFOLD_IO_H

#include <stdio.h>
#include <viewfold/tensor.h>

VF_BEGIN_DECLS

/* Prints the dtype, the shape and the elements. A large tensor is abridged. */
VF_API vf_status vf_print(const vf_tensor *tensor, FILE *stream);

VF_API vf_status vf_load_npy(vf_tensor **result, const char *path);

/* Replaces the file atomically. */
VF_API vf_status vf_save_npy(const vf_tensor *tensor, const char *path);

VF_END_DECLS

#endif
