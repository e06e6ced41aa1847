/* Tensors as text. */
#include "support.h"

#include <locale.h>

/* Releases the tensor. */
static void assert_text(vf_tensor *x, const char *expected) {
  char text[1000];
  const size_t length = vf_format(x, text, sizeof text);
  assert_int_equal(length, strlen(text));
  assert_string_equal(text, expected);
  vf_release(x);
}

static void numbers_line_up(void **state) {
  (void)state;
  assert_text(tensor_of(VF_INT16, VF_INTS(2, 2), 1, -20, 300, 4), "int16[2, 2]\n"
                                                                  "[[  1, -20],\n"
                                                                  " [300,   4]]");
  assert_text(counting(VF_BOOL, VF_INTS(2)), "bool[2]\n[False,  True]");
  assert_text(counting(VF_UINT8, VF_INTS(2, 1, 2)), "uint8[2, 1, 2]\n[[[0, 1]],\n\n [[2, 3]]]");
  assert_text(tensor_of(VF_UINT64, VF_NO_INTS, 1e30), "uint64[]\n18446744073709551615");
  assert_text(counting(VF_FLOAT32, VF_INTS(0, INT64_MAX)), "float32[0, 9223372036854775807]");
}

static void floats_share_one_style(void **state) {
  (void)state;
  assert_text(counting(VF_BFLOAT16, VF_INTS(2)), "bfloat16[2]\n[0.0, 1.0]");
  assert_text(tensor_of(VF_FLOAT32, VF_INTS(2), 0.1, -2.25), "float32[2]\n[ 0.10, -2.25]");
  assert_text(tensor_of(VF_FLOAT64, VF_INTS(3), 2. / 3, NAN, -INFINITY),
              "float64[3]\n[0.6667,    nan,   -inf]");
  assert_text(tensor_of(VF_FLOAT64, VF_INTS(2), 1, 1.25e-300),
              "float64[2]\n[ 1.00e+00, 1.25e-300]");
}

/* CI has this locale. */
static void the_locale_changes_nothing(void **state) {
  (void)state;
  if (!setlocale(LC_NUMERIC, "de_DE.UTF-8")) skip();
  assert_text(tensor_of(VF_FLOAT32, VF_INTS(2), 0.5, 1234.25), "float32[2]\n[   0.50, 1234.25]");
  assert_text(tensor_of(VF_FLOAT64, VF_NO_INTS, 1.5e20), "float64[]\n1.5e+20");
  assert_non_null(setlocale(LC_NUMERIC, "C"));
}

static void long_rows_wrap(void **state) {
  (void)state;
  assert_text(counting(VF_INT8, VF_INTS(22)),
              "int8[22]\n"
              "[ 0,  1,  2,  3,  4,  5,  6,  7,  8,  9, 10, 11, 12, 13, 14, 15, 16, 17, 18,\n"
              " 19, 20, 21]");
}

static void a_large_tensor_shows_its_corners(void **state) {
  (void)state;
  vf_tensor *x = counting(VF_INT32, VF_INTS(100, 100)), *upside_down;
  assert_ok(vf_slice(&upside_down, x, VF_AXIS(0), VF_NONE, VF_NONE, -1));
  assert_text(upside_down, "int32[100, 100]\n"
                           "[[9900, 9901, 9902, ..., 9997, 9998, 9999],\n"
                           " [9800, 9801, 9802, ..., 9897, 9898, 9899],\n"
                           " [9700, 9701, 9702, ..., 9797, 9798, 9799],\n"
                           " ...,\n"
                           " [ 200,  201,  202, ...,  297,  298,  299],\n"
                           " [ 100,  101,  102, ...,  197,  198,  199],\n"
                           " [   0,    1,    2, ...,   97,   98,   99]]");
  vf_release(x);
}

static void the_text_is_bounded_at_any_rank(void **state) {
  (void)state;
  int64_t twos[62];
  for (int i = 0; i < COUNT_OF(twos); i++) twos[i] = 2;
  vf_tensor *one = counting(VF_INT8, VF_NO_INTS), *huge;
  assert_ok(vf_expand(&huge, one, vf_ints_of(twos, COUNT_OF(twos))));
  assert_in_range(vf_format(huge, NULL, 0), 1024, 100000);
  release_all(one, huge);
}

static void a_short_buffer_is_cut_as_by_snprintf(void **state) {
  (void)state;
  char text[] = "1234567890";
  vf_tensor *x = counting(VF_INT8, VF_INTS(2));
  assert_int_equal(vf_format(x, text, 6), strlen("int8[2]\n[0, 1]"));
  assert_memory_equal(text,
                      "int8[\0"
                      "7890",
                      sizeof text);
  assert_int_equal(vf_format(NULL, text, sizeof text), 0);
  assert_string_equal(text, "");
  vf_release(x);
}

static vf_status print_to_memory(void *x) {
  char text[100] = "";
  FILE *stream = fmemopen(text, sizeof text, "w");
  const vf_status status = vf_print(x, stream);
  assert_int_equal(fclose(stream), 0);
  assert_string_equal(text, status == VF_OK ? "int8[2]\n[0, 1]\n" : "");
  return status;
}

static void printing_reports_its_failures(void **state) {
  (void)state;
  char text[4] = "";
  vf_tensor *x = counting(VF_INT8, VF_INTS(2));
  assert_true(fail_each_allocation(print_to_memory, x) > 0);
  FILE *unwritable = fmemopen(text, sizeof text, "r");
  assert_fails(VF_ERR_IO, "vf_print: cannot write", vf_print(x, unwritable));
  assert_fails(VF_ERR_ARGUMENT, "stream is NULL", vf_print(x, NULL));
  assert_int_equal(fclose(unwritable), 0);
  vf_release(x);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(numbers_line_up),
      cmocka_unit_test(floats_share_one_style),
      cmocka_unit_test(the_locale_changes_nothing),
      cmocka_unit_test(long_rows_wrap),
      cmocka_unit_test(a_large_tensor_shows_its_corners),
      cmocka_unit_test(the_text_is_bounded_at_any_rank),
      cmocka_unit_test(a_short_buffer_is_cut_as_by_snprintf),
      cmocka_unit_test(printing_reports_its_failures),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
