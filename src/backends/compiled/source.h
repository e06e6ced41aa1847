/* The whole text of a program: a few macros, the files of text/, and an op's own functions. */
#ifndef VF_BACKENDS_COMPILED_SOURCE_H
#define VF_BACKENDS_COMPILED_SOURCE_H

#include <viewfold/engine.h>

/* What a program is compiled for. Shapes, strides and the dtypes in memory are not among it. */
typedef struct vf_recipe {
  const vf_device_code *code;
  vf_dtype numbers;
  bool ranged;         /* its numbers carry an exponent of their own */
  int64_t state_bytes; /* room for the state of any of its passes; a multiple of 8 */
} vf_recipe;

/* The program of all copies, casts and fills. */
extern const vf_recipe vf_copy_recipe;

/* For the caller to free; NULL for want of memory. */
char *vf_write_source(const vf_recipe *recipe, int64_t group_size, bool has_float64);

#endif
