/* The one move that needs shuffles: rows in, columns out. */
#ifndef VF_CORE_STRIDED_TRANSPOSE_H
#define VF_CORE_STRIDED_TRANSPOSE_H

#include <viewfold/base.h>

/* to[r * to_pitch + c] = from[c * from_pitch + r], for cells of 1, 2, 4 or 8 bytes. */
VF_INTERNAL void vf_transpose_cells(void *to, int64_t to_pitch, const void *from,
                                    int64_t from_pitch, int64_t rows, int64_t columns,
                                    int64_t bytes);

#endif
