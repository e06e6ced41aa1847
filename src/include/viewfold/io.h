/* Printing, and NumPy's .npy files. */
#ifndef VIEWFOLD_IO_H
#define VIEWFOLD_IO_H

#include <stdio.h>
#include <viewfold/tensor.h>

VF_BEGIN_DECLS

/* Writes the dtype and the shape and, on further lines, the elements, as snprintf does, and returns
 * the full length. A large tensor is abridged. Elements that cannot be read are left out. The text
 * is for people: its layout may change. */
VF_API size_t vf_format(const vf_tensor *tensor, char *buffer, size_t capacity);

/* Prints the same text and a newline. */
VF_API vf_status vf_print(const vf_tensor *tensor, FILE *stream);

/* A file in Fortran order gives a tensor with column-major strides. */
VF_API vf_status vf_load_npy(vf_tensor **result, const char *path);

/* Replaces the file atomically. The format has no place for bfloat16, names or dims. */
VF_API vf_status vf_save_npy(const vf_tensor *tensor, const char *path);

VF_END_DECLS

#endif
