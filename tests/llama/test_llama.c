/* examples/llama on a random model: its arithmetic against reference.c, and then its command. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "reference.h"
#include "transformer.h"

#define COUNT_OF(array) (int)(sizeof(array) / sizeof *(array))

static const struct {
  enum format format;
  int bits;
  const char *flags;
} formats[] = {{FLOAT32, 32, ""}, {Q8_0, 8, "--quantize q8_0"}, {Q4_0, 4, "--quantize=q4_0"}};

static char folder[] = "/tmp/llama-XXXXXX";
static struct checkpoint checkpoint;
static char tokenizer[4096], text[4096], messages[4096];
static size_t tokenizer_bytes;

/* ---- Files ---- */

static void write_file(const char *path, const void *bytes, size_t count) {
  FILE *file = fopen(path, "wb");
  assert_non_null(file);
  assert_int_equal(fwrite(bytes, 1, count, file), count);
  assert_int_equal(fclose(file), 0);
}

static void read_text(char *to, size_t room, const char *path) {
  FILE *file = fopen(path, "rb");
  assert_non_null(file);
  to[fread(to, 1, room - 1, file)] = '\0';
  assert_int_equal(fclose(file), 0);
}

static void append(const void *bytes, size_t count) {
  memcpy(tokenizer + tokenizer_bytes, bytes, count);
  tokenizer_bytes += count;
}

/* Every fifth token stands for a capital letter's byte. Any other is a space and its number. */
static bool is_letter(int token) { return token % 5 == 0; }
static int letter_of(int token) { return 'A' + token % 26; }

static void make_tokenizer(void) {
  tokenizer_bytes = 0;
  append(&(int32_t){6}, 4);
  for (int token = 0; token < TOKENS; token++) {
    char piece[16];
    const int32_t length = is_letter(token) ? sprintf(piece, "<0x%02X>", letter_of(token))
                                            : sprintf(piece, " %d", token);
    append(&(float){0}, 4);
    append(&length, 4);
    append(piece, length);
  }
}

static int write_good_files(void **state) {
  (void)state;
  randomize(&checkpoint, true);
  make_tokenizer();
  write_file("model", &checkpoint, sizeof checkpoint);
  write_file("tokenizer", tokenizer, tokenizer_bytes);
  return 0;
}

/* ---- Arithmetic ---- */

static void assert_near(const float *actual, const double *wanted, int count, double tolerance) {
  for (int i = 0; i < count; i++)
    if (!(fabs(actual[i] - wanted[i]) <= tolerance))
      fail_msg("[%d] is %g, not %g", i, actual[i], wanted[i]);
}

static void products_agree_in_each_format(void **state) {
  (void)state;
  float x[HIDDEN], actual[WIDTH];
  double wide[HIDDEN], wanted[WIDTH];
  for (int i = 0; i < HIDDEN; i++) wide[i] = x[i] = i / 32 == 1 ? 0 : sinf((float)i);
  const struct multiplier multiplier = new_multiplier(1, HIDDEN);
  for (int f = 0; f < COUNT_OF(formats); f++) {
    const struct model model = read_model("model", formats[f].format);
    multiply(&multiplier, actual, &model.down, 1, x);
    slow_multiply(wanted, checkpoint.down[1], WIDTH, HIDDEN, wide, formats[f].bits);
    assert_near(actual, wanted, WIDTH, 1e-5);
  }
}

static void compare_logits(enum format format, int bits, double tolerance) {
  const struct model model = read_model("model", format);
  struct transformer alone = new_transformer(&model, CONTEXT, 1);
  struct transformer shared = new_transformer(&model, CONTEXT, 2);
  for (int position = 0; position < CONTEXT; position++) {
    const int token = (position * 37 + TOKENS - 1) % TOKENS;
    double wanted[TOKENS];
    slow_logits(wanted, &checkpoint, token, position, bits);
    assert_int_equal(predict(&alone, token), predict(&shared, token));
    assert_near(alone.logits, wanted, TOKENS, tolerance);
    assert_memory_equal(alone.logits, shared.logits, TOKENS * sizeof(float));
  }
}

/* Logits are a few units large. A last bit can round a quantised vector the other way, and the
 * later layers then differ by about a step of q8_0. */
static void logits_agree_and_threads_change_no_bit(void **state) {
  (void)state;
  for (int f = 0; f < COUNT_OF(formats); f++)
    compare_logits(formats[f].format, formats[f].bits, formats[f].bits == 32 ? 1e-4 : 0.15);
}

static void the_embeddings_may_be_the_classifier(void **state) {
  (void)state;
  randomize(&checkpoint, false);
  write_file("model", &checkpoint, offsetof(struct checkpoint, classifier));
  compare_logits(FLOAT32, 32, 1e-4);
}

/* ---- The command ---- */

/* Returns its exit status, and leaves what it printed in `text` and `messages`. */
static int run(const char *files, const char *flags) {
  char command[256];
  (void)snprintf(command, sizeof command,
                 "\"$top_builddir\"/examples/llama/llama %s %s >text 2>messages", files, flags);
  const int status = system(command); /* NOLINT(cert-env33-c) */
  read_text(text, sizeof text, "text");
  read_text(messages, sizeof messages, "messages");
  assert_true(WIFEXITED(status));
  return WEXITSTATUS(status);
}

static int likeliest(const double *logits) {
  int best = 0;
  for (int token = 1; token < TOKENS; token++) best = logits[token] > logits[best] ? token : best;
  return best;
}

/* Floats take the reference's tokens. Quantised ones take the example's, as a near tie may flip. */
static void assert_text(int f, const char *flags, int steps) {
  const struct model model = read_model("model", formats[f].format);
  struct transformer transformer = new_transformer(&model, CONTEXT, 1);
  char wanted[sizeof text], *end = wanted;
  for (int position = 0, token = 1; position < steps; position++) {
    double logits[TOKENS];
    slow_logits(logits, &checkpoint, token, position, 32);
    token = formats[f].bits == 32 ? likeliest(logits) : (int)predict(&transformer, token);
    if (token == 1) break;
    end += is_letter(token) ? sprintf(end, "%c", letter_of(token))
                            : sprintf(end, position == 0 ? "%d" : " %d", token);
  }
  memcpy(end, "\n", 2);
  assert_int_equal(run("model tokenizer", flags), 0);
  assert_string_equal(text, wanted);
  assert_non_null(strstr(messages, " tokens a second\n"));
}

static void it_writes_the_likeliest_text(void **state) {
  (void)state;
  for (int f = 0; f < COUNT_OF(formats); f++) assert_text(f, formats[f].flags, CONTEXT);
  assert_text(0, "--threads 3 --steps 2147483647", CONTEXT);
  assert_true(strlen(text) > CONTEXT && strpbrk(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"));
  assert_text(0, "--steps 3", 3);
}

static void the_start_token_ends_the_text(void **state) {
  (void)state;
  double logits[TOKENS];
  slow_logits(logits, &checkpoint, 1, 0, 32);
  const float *best = checkpoint.classifier + likeliest(logits) * WIDTH;
  for (int i = 0; i < WIDTH; i++) checkpoint.classifier[WIDTH + i] = 2 * best[i];
  write_file("model", &checkpoint, sizeof checkpoint);
  assert_int_equal(run("model tokenizer", ""), 0);
  assert_string_equal(text, "\n");
}

/* The message must come last, so that a sanitizer's report does not pass for a refusal. */
static void assert_refused(const char *files, const char *flags, const char *ending) {
  assert_int_equal(run(files, flags), 1);
  assert_string_equal(text, "");
  assert_true(strlen(messages) > strlen(ending));
  messages[strlen(messages) - 1] = '\0';
  assert_string_equal(messages + strlen(messages) - strlen(ending), ending);
}

static void assert_model_refused(size_t bytes, const char *ending) {
  write_file("model", &checkpoint, bytes);
  assert_refused("model tokenizer", "", ending);
}

static void assert_size_refused(int which, int32_t size, const char *ending) {
  const int32_t good = checkpoint.sizes[which];
  checkpoint.sizes[which] = size;
  assert_model_refused(sizeof checkpoint, ending);
  checkpoint.sizes[which] = good;
}

static void a_damaged_model_is_refused(void **state) {
  (void)state;
  assert_refused("missing tokenizer", "", "missing: No such file or directory");
  assert_refused(". tokenizer", "", ".: it is not a regular file");
  assert_model_refused(0, "model: it is empty");
  assert_model_refused(27, "model: it ends too soon");
  assert_model_refused(sizeof checkpoint - 1, "model: it ends too soon");
  assert_size_refused(6, CONTEXT - 1, "model: it has 48 bytes too many");
  assert_size_refused(3, 5, "heads of an even width");
  assert_size_refused(3, 8, "heads of an even width");
  assert_size_refused(3, INT32_MAX, "heads of an even width");
  assert_size_refused(4, 4, "cannot share the key heads equally");
  assert_size_refused(5, -1, "lacks the start token");
  assert_size_refused(5, INT32_MIN, "it ends too soon");
  for (int which = 0; which < 7; which++) {
    if (which != 5) assert_size_refused(which, 0, "cannot be 0");
    if (which != 5) assert_size_refused(which, INT32_MIN, "cannot be -2147483648");
    if (which != 3 && which != 4) assert_size_refused(which, 12 << 27, "it ends too soon");
  }
}

static void assert_tokenizer_refused(size_t bytes, const char *ending) {
  write_file("tokenizer", tokenizer, bytes);
  assert_refused("model tokenizer", "", ending);
}

static void a_damaged_tokenizer_is_refused(void **state) {
  (void)state;
  assert_tokenizer_refused(0, "tokenizer: it is empty");
  assert_tokenizer_refused(10, "tokenizer: it ends too soon");
  assert_tokenizer_refused(tokenizer_bytes - 1, "tokenizer: it ends too soon");
  assert_tokenizer_refused(tokenizer_bytes + 2, "tokenizer: it has 2 bytes too many");
  memcpy(tokenizer + 8, &(int32_t){-1}, 4);
  assert_tokenizer_refused(tokenizer_bytes, "a token cannot have -1 bytes");
  memcpy(tokenizer + 8, &(int32_t){INT32_MAX}, 4);
  assert_tokenizer_refused(tokenizer_bytes, "a token cannot have 2147483647 bytes");
  memcpy(tokenizer, &(int32_t){INT32_MAX}, 4);
  assert_tokenizer_refused(tokenizer_bytes, "tokenizer: it ends too soon");
}

static void bad_flags_are_refused(void **state) {
  (void)state;
  const char *const usage = "[--quantize q8_0|q4_0]";
  const char *const cases[][2] = {
      {"--steps 0", "not '0'"},
      {"--steps 3x", "not '3x'"},
      {"--steps=", "not ''"},
      {"--steps 99999999999999999999", "not '99999999999999999999'"},
      {"--threads -1", "not '-1'"},
      {"--threads 257", "from 1 to 256, not '257'"},
      {"--quantize q2", "not 'q2'"},
      {"--steps", usage},
      {"--fast", usage},
      {"third", usage},
  };
  for (int i = 0; i < COUNT_OF(cases); i++)
    assert_refused("model tokenizer", cases[i][0], cases[i][1]);
  assert_refused("model", "", usage);
}

static int enter_folder(void **state) {
  (void)state;
  return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_folder(void **state) {
  (void)state;
  const char *const files[] = {"model", "tokenizer", "text", "messages"};
  for (int i = 0; i < COUNT_OF(files); i++) unlink(files[i]);
  return rmdir(folder);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(products_agree_in_each_format, write_good_files),
      cmocka_unit_test_setup(logits_agree_and_threads_change_no_bit, write_good_files),
      cmocka_unit_test(the_embeddings_may_be_the_classifier),
      cmocka_unit_test_setup(it_writes_the_likeliest_text, write_good_files),
      cmocka_unit_test_setup(the_start_token_ends_the_text, write_good_files),
      cmocka_unit_test_setup(a_damaged_model_is_refused, write_good_files),
      cmocka_unit_test_setup(a_damaged_tokenizer_is_refused, write_good_files),
      cmocka_unit_test_setup(bad_flags_are_refused, write_good_files),
  };
  return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
