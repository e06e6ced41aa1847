#include "backends/compiled/source.h"

#include "core/memory.h"
#include "core/text.h"

#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Woverlength-strings"
#endif

/* The build makes this from the files of text/ and from half.h. NAME.cl becomes NAME_text. */
#include "src/backends/compiled/text.h"

static const vf_device_code copy_code = {.text = copy_text, .emits = true};
const vf_recipe vf_copy_recipe = {
    .code = &copy_code, .numbers = VF_INT64, .streams = 2, .state_bytes = 8};

/* The library's constants that the text uses. */
#define CONSTANTS(X)                                                                            \
  X(VF_AUTO), X(VF_BOOL), X(VF_INT8), X(VF_INT16), X(VF_INT32), X(VF_INT64), X(VF_UINT8),       \
      X(VF_UINT16), X(VF_UINT32), X(VF_UINT64), X(VF_FLOAT16), X(VF_BFLOAT16), X(VF_FLOAT32),   \
      X(VF_FLOAT64), X(VF_SCALAR_NONE), X(VF_SCALAR_BOOL), X(VF_SCALAR_INT), X(VF_SCALAR_UINT), \
      X(VF_SCALAR_FLOAT), X(VF_MAX_RANK), X(VF_MAX_ARGUMENTS), X(VF_MAX_PORTS), X(VF_EPSILON), X(VF_LOWEST), X(VF_HIGHEST)
#define NAMED(constant) \
  { #constant, constant }

/* Defines the macro `name(X)` as X(first) X(first + 1) and so on. */
static void add_list(vf_text *text, const char *name, int first, int count) {
  vf_text_add(text, "#define %s(X)", name);
  for (int i = 0; i < count; i++) vf_text_add(text, " X(%d)", first + i);
  vf_text_add(text, "\n");
}

static void add_macros(vf_text *text, const vf_recipe *recipe, int64_t group_size,
                       bool has_float64) {
  const struct {
    const char *name;
    int value;
  } macros[] = {CONSTANTS(NAMED),
                {"VF_HAS_FLOAT64", has_float64},
                {"VF_GROUP_SIZE", (int)group_size},
                {"VF_NUMBER", recipe->numbers},
                {"VF_STREAM_COUNT", recipe->streams},
                {"VF_STATE_BYTES", (int)recipe->state_bytes},
                {"VF_PASS_COUNT", recipe->code->pass_count},
                {"VF_EMITS", recipe->code->emits},
                {"VF_SCANS", recipe->code->scans}};
  for (int i = 0; i < VF_COUNT(macros); i++)
    vf_text_add(text, "#define %s %d\n", macros[i].name, macros[i].value);
  add_list(text, "VF_EACH_STREAM", 0, recipe->streams);
  add_list(text, "VF_EACH_PASS", 1, recipe->code->pass_count);
}

/* The skeleton is the kernel and its loops, which call the op's functions. */
static void add_skeleton(vf_text *text, const vf_device_code *code) {
  vf_text_add(text, "%s%s", item_text, code->scans ? scan_text : "");
  for (int pass = 0; pass < code->pass_count && !code->scans; pass++)
    vf_text_add(text,
                "#undef VF_PART\n#undef VF_PASS\n#define VF_PART pass%d\n#define VF_PASS %d\n%s",
                pass + 1, pass, pass_text);
  vf_text_add(text, "%s", kernel_text);
}

static void add_all(vf_text *text, const vf_recipe *recipe, int64_t group_size, bool has_float64) {
  const vf_device_code *code = recipe->code;
  add_macros(text, recipe, group_size, has_float64);
  vf_text_add(text, "%s%s%s%s%s%s", dialect_text, work_text, half_text, elements_text, types_text,
              scalars_text);
  vf_text_add(text, "%s%s%s", recipe->ranged ? ranged_text : vector_text, functions_text,
              cursor_text);
  vf_text_add(text, "%s%s", code->text, code->handwritten ? header_text : "");
  add_skeleton(text, code);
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
