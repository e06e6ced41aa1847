/* What precedes the elements in a .npy file: a magic string, a version, a length, and a Python
 * dictionary such as {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }. */
#ifndef VF_IO_NPY_HEADER_H
#define VF_IO_NPY_HEADER_H

#include <viewfold/shape.h>

#include "io/file.h"

/* NumPy's own default. The longest dictionary of a plain dtype is under 1,500 bytes. */
#define VF_MAX_NPY_HEADER_BYTES 10000

typedef struct vf_npy_header {
  vf_dtype dtype;
  bool swapped; /* the byte order is not the machine's */
  bool fortran_order;
  vf_shape shape;
} vf_npy_header;

/* Allocates nothing. */
vf_status vf_read_npy_header(vf_npy_header *header, vf_file *file);

/* Of row-major elements in the machine's byte order. The dtype is not bfloat16. */
vf_status vf_write_npy_header(vf_file *file, vf_dtype dtype, vf_ints sizes);

#endif
