/* The whole text of a program: a few macros, the files of text/, and an op's own functions. */
#ifndef VF_BACKENDS_COMPILED_SOURCE_H
#define VF_BACKENDS_COMPILED_SOURCE_H

#include <viewfold/engine.h>

/* What a special program knows of its streams. Each of its nests is one loop. */
typedef struct vf_specialty {
  uint64_t dtypes;    /* four bits for each; 0 for the general program, which takes any layout */
  uint32_t constants; /* a bit for each that is a number */
  uint32_t adjacent;  /* the same for those without gaps along a lane */
} vf_specialty;

#define VF_MOST_SPECIAL_STREAMS 16

/* What a program is compiled for. Shapes are never among it. */
typedef struct vf_recipe {
  const char *const *lines;
  vf_dtype numbers;
  bool ranged; /* its numbers carry an exponent of their own */
  int64_t
      state_bytes; /* room for a header's state, or for a number or an integer; a multiple of 8 */
  vf_specialty specialty;
} vf_recipe;

/* The text of all copies, casts and fills. */
extern const char *const vf_copy_lines[];

/* For the caller to free; NULL for want of memory. */
char *vf_write_source(const vf_recipe *recipe, int64_t group_size, bool has_float64);

#endif
