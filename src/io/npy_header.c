#include "io/npy_header.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/dtype.h"
#include "core/error.h"
#include "core/text.h"

#define MAGIC "\x93NUMPY"
enum { MAGIC_BYTES = 6, VERSION_BYTES = 2, DATA_ALIGNMENT = 64 };
enum { SIGNATURE_BYTES = 9 }; /* enough to tell which other format a file has */

/* NumPy's two short spellings of each dtype. It has none for bfloat16. */
static const struct {
  const char *sized, *letter;
} codes[VF_DTYPE_LIMIT] = {
    [VF_BOOL] = {"b1", "?"},    [VF_INT8] = {"i1", "b"},    [VF_INT16] = {"i2", "h"},
    [VF_INT32] = {"i4", "i"},   [VF_INT64] = {"i8", "q"},   [VF_UINT8] = {"u1", "B"},
    [VF_UINT16] = {"u2", "H"},  [VF_UINT32] = {"u4", "I"},  [VF_UINT64] = {"u8", "Q"},
    [VF_FLOAT16] = {"f2", "e"}, [VF_FLOAT32] = {"f4", "f"}, [VF_FLOAT64] = {"f8", "d"},
};

static char native_order(void) {
  const uint16_t one = 1;
  return *(const char *)&one ? '<' : '>';
}

/* The dictionary is read from a string that ends in NUL, in which `at` only moves forwards. */
typedef struct cursor {
  char *start, *at;
} cursor;

static char peek(cursor *c) {
  c->at += strspn(c->at, " \t\r\n\f");
  return *c->at;
}

static bool accept(cursor *c, const char *token) {
  if (!peek(c) || strncmp(c->at, token, strlen(token)) != 0) return false;
  c->at += strlen(token);
  return true;
}

static vf_status expected(const cursor *c, const char *what) {
  return vf_error(VF_ERR_FORMAT, "expected %s at byte %td of the header", what, c->at - c->start);
}

/* Gives a pointer into the header, where the closing quote becomes a NUL. Bytes that are not
 * printable ASCII become '_', so that a message can show the string. */
static vf_status parse_string(const char **result, cursor *c) {
  (void)accept(c, "u"); /* Python 2 */
  const char quote = peek(c);
  char *end = quote == '\'' || quote == '"' ? strchr(c->at + 1, quote) : NULL;
  if (!end) return expected(c, "a quoted string");
  *result = ++c->at;
  for (; c->at < end; c->at++)
    if (*c->at < ' ' || *c->at > '~') *c->at = '_';
  *c->at++ = '\0';
  return VF_OK;
}

static vf_status parse_descr(vf_npy_header *header, cursor *c) {
  const char *descr = "";
  if (peek(c) == '[')
    return vf_error(VF_ERR_FORMAT, "it holds records with fields, but only numbers can be loaded");
  VF_TRY(parse_string(&descr, c));
  const char *code = descr + (descr[0] && strchr("<>|=", descr[0]));
  if (code[0] == 'O')
    return vf_error(VF_ERR_FORMAT, "it holds pickled objects, but only numbers can be loaded");
  header->swapped = (descr[0] == '<' || descr[0] == '>') && descr[0] != native_order();
  for (vf_dtype dtype = VF_BOOL; dtype < VF_DTYPE_LIMIT; dtype++) {
    if (!codes[dtype].sized) continue;
    header->dtype = dtype;
    if (strcmp(code, codes[dtype].sized) == 0 || strcmp(code, codes[dtype].letter) == 0 ||
        strcmp(descr, vf_dtype_name(dtype)) == 0)
      return VF_OK;
  }
  return vf_error(VF_ERR_FORMAT,
                  "its dtype is '%.32s', but must be bool, an integer or a float of up to 64 bits",
                  descr);
}

static vf_status parse_order(vf_npy_header *header, cursor *c) {
  header->fortran_order = accept(c, "True");
  return header->fortran_order || accept(c, "False") ? VF_OK : expected(c, "True or False");
}

static vf_status parse_shape(vf_npy_header *header, cursor *c) {
  vf_shape *shape = &header->shape;
  if (!accept(c, "(")) return expected(c, "a tuple");
  for (shape->rank = 0; !accept(c, ")"); shape->rank++) {
    if (peek(c) < '0' || peek(c) > '9') return expected(c, "a size of 0 or more");
    if (shape->rank == VF_MAX_RANK)
      return vf_error(VF_ERR_FORMAT, "its shape has more than %d axes", VF_MAX_RANK);
    errno = 0;
    shape->items[shape->rank] = strtoll(c->at, &c->at, 10);
    if (errno != 0) return vf_error(VF_ERR_FORMAT, "its shape has a size above 2^63 - 1");
    (void)accept(c, "L"); /* Python 2 */
    if (!accept(c, ",") && peek(c) != ')') return expected(c, "',' or ')'");
  }
  return VF_OK;
}

static const struct {
  const char *key;
  vf_status (*parse)(vf_npy_header *header, cursor *c);
} fields[] = {{"descr", parse_descr}, {"fortran_order", parse_order}, {"shape", parse_shape}};

static vf_status parse_entry(vf_npy_header *header, bool *seen, cursor *c) {
  const char *key = "";
  VF_TRY(parse_string(&key, c));
  if (!accept(c, ":")) return expected(c, "':'");
  for (int i = 0; i < VF_COUNT(fields); i++) {
    if (strcmp(key, fields[i].key) != 0) continue;
    seen[i] = true;
    return fields[i].parse(header, c);
  }
  return vf_error(VF_ERR_FORMAT,
                  "the header has the key '%.32s', but only descr, fortran_order and shape exist",
                  key);
}

static vf_status parse_dictionary(vf_npy_header *header, cursor *c) {
  bool seen[VF_COUNT(fields)] = {false};
  if (!accept(c, "{")) return expected(c, "'{'");
  while (!accept(c, "}")) {
    VF_TRY(parse_entry(header, seen, c));
    if (!accept(c, ",") && peek(c) != '}') return expected(c, "',' or '}'");
  }
  if (peek(c)) return expected(c, "only padding");
  for (int i = 0; i < VF_COUNT(fields); i++)
    if (!seen[i]) return vf_error(VF_ERR_FORMAT, "the header lacks the key '%s'", fields[i].key);
  return VF_OK;
}

static vf_status read_header_bytes(vf_file *file, void *bytes, int64_t count) {
  if (count > file->left) return vf_error(VF_ERR_FORMAT, "the file is cut short in its header");
  return vf_read_bytes(file, bytes, count);
}

/* Names the formats that are taken for .npy most often. Safetensors comes first: it has no magic
 * string, but a 64-bit length and then JSON, and that length may look like another format's magic.
 */
static const char *describe_other_format(const uint8_t start[SIGNATURE_BYTES]) {
  if (memcmp(start + 4, "\0\0\0\0{", 5) == 0) return "it looks like a .safetensors file";
  if (memcmp(start, "PK\3\4", 4) == 0 || memcmp(start, "PK\5\6", 4) == 0)
    return "it looks like a zip archive, such as .npz";
  if (start[0] == 0x80 && start[1] >= 2 && start[1] <= 5 && start[2] != 0)
    return "it looks like pickled data";
  return "it does not start with \\x93NUMPY";
}

static vf_status read_magic(vf_file *file) {
  uint8_t start[SIGNATURE_BYTES] = {0};
  if (file->left == 0) return vf_error(VF_ERR_FORMAT, "the file is empty");
  const int64_t count = vf_lesser(file->left, MAGIC_BYTES);
  VF_TRY(vf_read_bytes(file, start, count));
  if (memcmp(start, MAGIC, (size_t)count) == 0) return VF_OK;
  VF_TRY(vf_read_bytes(file, start + count, vf_lesser(file->left, SIGNATURE_BYTES - count)));
  return vf_error(VF_ERR_FORMAT, "not a .npy file: %s", describe_other_format(start));
}

/* Versions 2 and 3 have four bytes of length, not two. They differ in the encoding of the names of
 * fields, which are refused anyway. */
static vf_status read_length(int64_t *length, vf_file *file) {
  uint8_t version[VERSION_BYTES], bytes[4] = {0};
  VF_TRY(read_header_bytes(file, version, sizeof version));
  if (version[0] < 1 || version[0] > 3 || version[1] != 0)
    return vf_error(VF_ERR_FORMAT, "the format version is %d.%d, but must be 1.0, 2.0 or 3.0",
                    version[0], version[1]);
  VF_TRY(read_header_bytes(file, bytes, version[0] == 1 ? 2 : 4));
  *length = bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (int64_t)bytes[3] << 24;
  if (*length <= VF_MAX_NPY_HEADER_BYTES) return VF_OK;
  return vf_error(VF_ERR_FORMAT, "the header has %" PRId64 " bytes, but the limit is %d", *length,
                  VF_MAX_NPY_HEADER_BYTES);
}

vf_status vf_read_npy_header(vf_npy_header *header, vf_file *file) {
  char text[VF_MAX_NPY_HEADER_BYTES + 1];
  int64_t length = 0;
  VF_TRY(read_magic(file));
  VF_TRY(read_length(&length, file));
  VF_TRY(read_header_bytes(file, text, length));
  text[length] = '\0';
  return parse_dictionary(header, &(cursor){text, text});
}

vf_status vf_write_npy_header(vf_file *file, vf_dtype dtype, vf_ints sizes) {
  enum { LENGTH_AT = MAGIC_BYTES + VERSION_BYTES, TEXT_AT = LENGTH_AT + 2 };
  char bytes[2048] = MAGIC "\x01";
  vf_text text = vf_text_in(bytes + TEXT_AT, sizeof bytes - TEXT_AT);
  vf_text_add(&text, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
              vf_item_bytes(dtype) == 1 ? '|' : native_order(), codes[dtype].sized);
  for (int64_t i = 0; i < sizes.count; i++)
    vf_text_add(&text, "%s%" PRId64, i ? ", " : "", sizes.items[i]);
  vf_text_add(&text, "%s), }", sizes.count == 1 ? "," : "");
  const int64_t unpadded = TEXT_AT + (int64_t)text.length + 1;
  const int64_t total = vf_align_up(unpadded, DATA_ALIGNMENT);
  vf_text_add(&text, "%*s\n", (int)(total - unpadded), "");
  bytes[LENGTH_AT] = (char)(text.length & 0xff);
  bytes[LENGTH_AT + 1] = (char)(text.length >> 8);
  return vf_write_bytes(file, bytes, total);
}
