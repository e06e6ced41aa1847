/* The .npy reader. What it accepts must fit the file, and print. */
#include <unistd.h>

#include "harness.h"

/* Random bytes would seldom get past the fixed part, so most inputs are given a right one, with
 * the first line as the header. Some also get the start of a right header. */
static void write_start(FILE *file, input *in) {
  const int version = 1 + take_below(in, 3);
  static const char *const types[] = {"|b1", "<i2", ">u4", ">f2", "<f8", "|u1"};
  char start[64] = "";
  if (take_below(in, 2))
    (void)snprintf(start, sizeof start, "{'descr': '%s', 'fortran_order': %s, 'shape': (",
                   take_one_of(in, types), take_below(in, 2) ? "True" : "False");
  const uint8_t *line_end = memchr(in->bytes, '\n', in->count);
  const size_t length = strlen(start) + (line_end ? (size_t)(line_end - in->bytes) + 1 : in->count);
  const uint8_t fixed[] = {0x93, 'N', 'U', 'M', 'P', 'Y', version, 0, length, length >> 8, 0, 0};
  REQUIRE(fwrite(fixed, version == 1 ? 10 : 12, 1, file) == 1 && fputs(start, file) >= 0);
}

void fuzz(input *in) {
  char path[32], text[256];
  FILE *file = tmpfile();
  REQUIRE(file);
  if (!take_rarely(in)) write_start(file, in);
  REQUIRE(fwrite(in->bytes, 1, in->count, file) == in->count && fflush(file) == 0);
  (void)snprintf(path, sizeof path, "/dev/fd/%d", fileno(file));

  vf_tensor *x = NULL;
  const vf_status status = vf_load_npy(&x, path);
  if (succeeded(status)) {
    REQUIRE((size_t)vf_numel(x) * vf_dtype_size(vf_dtype_of(x)) <= in->count);
    REQUIRE(vf_format(x, text, sizeof text) > 0);
    vf_release(x);
  } else {
    REQUIRE(status == VF_ERR_FORMAT && !x);
  }
  REQUIRE(fclose(file) == 0);
}
