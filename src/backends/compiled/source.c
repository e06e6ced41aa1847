#include "backends/compiled/source.h"

#include <inttypes.h>

#include "core/memory.h"
#include "core/text.h"

#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Woverlength-strings"
#endif

/* The build makes this from the files of text/ and from half.h. NAME.cl becomes NAME_text. */
#include "src/backends/compiled/text.h"

const char *const vf_copy_lines[] = {copy_text, NULL};

/* The library's constants that the text uses. */
#define CONSTANTS(X)                                                                             \
  X(VF_AUTO), X(VF_BOOL), X(VF_INT8), X(VF_INT16), X(VF_INT32), X(VF_INT64), X(VF_UINT8),        \
      X(VF_UINT16), X(VF_UINT32), X(VF_UINT64), X(VF_FLOAT16), X(VF_BFLOAT16), X(VF_FLOAT32),    \
      X(VF_FLOAT64), X(VF_SCALAR_NONE), X(VF_SCALAR_BOOL), X(VF_SCALAR_INT), X(VF_SCALAR_UINT),  \
      X(VF_SCALAR_FLOAT), X(VF_MAX_RANK), X(VF_MAX_ARGUMENTS), X(VF_MAX_AXES), X(VF_MAX_PARAMS), \
      X(VF_MAX_RESULTS), X(VF_EPSILON), X(VF_LOWEST), X(VF_HIGHEST)
#define NAMED(constant) \
  { #constant, constant }

static void add_macros(vf_text *text, const vf_recipe *recipe, int64_t group_size,
                       bool has_float64) {
  const struct {
    const char *name;
    int value;
  } macros[] = {CONSTANTS(NAMED),
                {"VF_HAS_FLOAT64", has_float64},
                {"VF_GROUP_SIZE", (int)group_size},
                {"VF_NUMBER", recipe->numbers},
                {"VF_STATE_BYTES", (int)recipe->state_bytes},
                {"VF_IS_SPECIAL", recipe->specialty.dtypes != 0},
                {"VF_CONSTANTS", (int)recipe->specialty.constants},
                {"VF_ADJACENT", (int)recipe->specialty.adjacent}};
  for (int i = 0; i < VF_COUNT(macros); i++)
    vf_text_add(text, "#define %s %d\n", macros[i].name, macros[i].value);
  vf_text_add(text, "#define VF_DTYPES 0x%" PRIx64 "UL\n", recipe->specialty.dtypes);
}

static void add_all(vf_text *text, const vf_recipe *recipe, int64_t group_size, bool has_float64) {
  const char *const files[] = {dialect_text,
                               half_text,
                               elements_text,
                               types_text,
                               work_text,
                               scalars_text,
                               recipe->ranged ? ranged_text : vector_text,
                               functions_text,
                               item_text,
                               ports_text,
                               formula_text};
  add_macros(text, recipe, group_size, has_float64);
  for (int i = 0; i < VF_COUNT(files); i++) vf_text_add(text, "%s", files[i]);
  for (const char *const *line = recipe->lines; *line; line++) vf_text_add(text, "%s", *line);
}

char *vf_write_source(const vf_recipe *recipe, int64_t group_size, bool has_float64) {
  vf_text measured = vf_text_in(NULL, 0);
  add_all(&measured, recipe, group_size, has_float64);
  char *source = vf_allocate(measured.length + 1);
  if (!source) return NULL;
  vf_text text = vf_text_in(source, measured.length + 1);
  add_all(&text, recipe, group_size, has_float64);
  return source;
}
