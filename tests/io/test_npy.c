/* .npy files. Each test runs in an empty directory of its own. */
#include "support.h"

#include <dirent.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATH "an array.npy"
#define DICTIONARY(descr, shape) "{'descr': " descr ", 'fortran_order': False, 'shape': " shape "}"

static int count_files(bool remove_them) {
  DIR *directory = opendir(".");
  int count = 0;
  for (const struct dirent *entry; directory && (entry = readdir(directory));) {
    if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0) continue;
    count++;
    if (remove_them) assert_int_equal(remove(entry->d_name), 0);
  }
  if (directory) closedir(directory);
  return count;
}

static int enter_directory(void **state) {
  *state = strdup("/tmp/viewfold-npy-XXXXXX");
  return !*state || !mkdtemp(*state) || chdir(*state) != 0;
}

static int leave_directory(void **state) {
  count_files(true);
  const int failed = chdir("/") != 0 || rmdir(*state) != 0;
  free(*state);
  return failed;
}

static void write_raw(const char *mode, const void *bytes, size_t count) {
  FILE *file = fopen(PATH, mode);
  assert_int_equal(fwrite(bytes, 1, count, file), count);
  assert_int_equal(fclose(file), 0);
}

static void write_npy(int version, const char *header, const void *data, size_t bytes) {
  const size_t length = strlen(header);
  const uint8_t prefix[] = {0x93,    'N', 'U',           'M',         'P', 'Y',
                            version, 0,   length & 0xff, length >> 8, 0,   0};
  write_raw("wb", prefix, version == 1 ? 10 : 12);
  write_raw("ab", header, length);
  write_raw("ab", data, bytes);
}

static vf_tensor *load(void) {
  vf_tensor *x = NULL;
  assert_ok(vf_load_npy(&x, PATH));
  return x;
}

static void assert_holds(const vf_tensor *expected) {
  vf_tensor *loaded = load();
  assert_same(loaded, expected);
  vf_release(loaded);
}

static void assert_survives(const vf_tensor *x) {
  assert_ok(vf_save_npy(x, PATH));
  assert_holds(x);
}

static void assert_refused(const char *fragment) {
  vf_tensor *x = NULL;
  start_counting_allocations(0);
  assert_fails(VF_ERR_FORMAT, fragment, vf_load_npy(&x, PATH));
  assert_int_equal(stop_counting_allocations().calls, 0);
  assert_non_null(strstr(vf_last_error(), "vf_load_npy: \"" PATH "\": "));
  assert_null(x);
}

static void every_dtype_and_rank_survives(void **state) {
  (void)state;
  int64_t ones[VF_MAX_RANK];
  for (int i = 0; i < VF_MAX_RANK; i++) ones[i] = 1;
  const vf_ints shapes[] = {VF_NO_INTS, VF_INTS(5), VF_INTS(2, 0, 3), VF_INTS(2, 3, 4),
                            vf_ints_of(ones, VF_MAX_RANK)};
  FOR_EACH_DTYPE(dtype) {
    for (int i = 0; i < COUNT_OF(shapes) && dtype != VF_BFLOAT16; i++) {
      vf_tensor *x = counting(dtype, shapes[i]);
      assert_survives(x);
      vf_release(x);
    }
  }
  assert_int_equal(count_files(false), 1);
}

static void the_header_is_aligned_as_numpy_writes_it(void **state) {
  (void)state;
  static const char start[] =
      "\x93NUMPY\x01\x00\x76\x00{'descr': '|u1', 'fortran_order': False, 'shape': (3,), }  ";
  char bytes[256];
  vf_tensor *x = counting(VF_UINT8, VF_INTS(3));
  assert_ok(vf_save_npy(x, PATH));
  FILE *file = fopen(PATH, "rb");
  assert_int_equal(fread(bytes, 1, sizeof bytes, file), 128 + 3);
  assert_int_equal(fclose(file), 0);
  assert_memory_equal(bytes, start, sizeof start - 1);
  assert_memory_equal(bytes + 126, " \n\0\1\2", 5);
  vf_release(x);
}

static void other_writers_headers_are_read(void **state) {
  (void)state;
  static const char *const headers[] = {
      "{'descr': '|u1', 'fortran_order': False, 'shape': (1, 2), }       \n",
      "{\"shape\":(1,2),\"descr\":\"<u1\",\"fortran_order\":False}",
      " {\r\n\t'descr' : 'uint8' ,\r\n\t'fortran_order' : False , 'shape' : ( 1 , 2 , ) }\r\n",
      "{u'descr': u'B', u'fortran_order': False, u'shape': (1L, 2L)}\n"};
  vf_tensor *expected = tensor_of(VF_UINT8, VF_INTS(1, 2), 7, 9);
  for (int version = 1; version <= 3; version++) {
    for (int i = 0; i < COUNT_OF(headers); i++) {
      write_npy(version, headers[i], "\7\11 and a second array", 10);
      assert_holds(expected);
    }
  }
  vf_release(expected);
}

static void both_byte_orders_are_read(void **state) {
  (void)state;
  static const struct {
    const char *header, *data;
    size_t bytes;
    double value;
  } cases[] = {{DICTIONARY("'>i2'", "()"), "\1\2", 2, 0x0102},
               {DICTIONARY("'<i2'", "()"), "\1\2", 2, 0x0201},
               {DICTIONARY("'>f2'", "()"), "\x3e\0", 2, 1.5},
               {DICTIONARY("'>u4'", "()"), "\1\2\3\4", 4, 0x01020304},
               {DICTIONARY("'>f8'", "()"), "\xc0\x04\0\0\0\0\0\0", 8, -2.5}};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    write_npy(1, cases[i].header, cases[i].data, cases[i].bytes);
    vf_tensor *x = load();
    assert_values(x, cases[i].value);
    vf_release(x);
  }
}

static void fortran_order_needs_no_copy(void **state) {
  (void)state;
  write_npy(1, "{'descr': '|i1', 'fortran_order': True, 'shape': (2, 3)}", "\1\2\3\4\5\6", 6);
  vf_tensor *x = load();
  assert_ints(vf_strides(x), VF_INTS(1, 2));
  assert_values(x, 1, 3, 5, 2, 4, 6);
  assert_survives(x);
  vf_release(x);
}

static void any_nonzero_byte_is_true(void **state) {
  (void)state;
  write_npy(1, DICTIONARY("'|b1'", "(3,)"), "\0\2\xff", 3);
  vf_tensor *x = load();
  assert_memory_equal(vf_data(x), "\0\1\1", 3);
  vf_release(x);
}

static void bad_headers_are_refused_by_name(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {DICTIONARY("'|O'", "(1,)"), "pickled objects"},
      {DICTIONARY("[('a', '<f4')]", "(1,)"), "records with fields"},
      {DICTIONARY("'<c8'", "(1,)"), "its dtype is '<c8'"},
      {DICTIONARY("''", "(1,)"), "its dtype is ''"},
      {DICTIONARY("'<f4'", "(-1,)"), "a size of 0 or more at byte 51"},
      {DICTIONARY("'<f4'", "(1.5,)"), "expected ',' or ')'"},
      {DICTIONARY("'<f4'", "(9223372036854775808,)"), "a size above 2^63 - 1"},
      {DICTIONARY("'<f4'", "(4294967296, 4294967296)"), "more than 2^63 - 1 elements"},
      {DICTIONARY("'<f8'", "(4611686018427387904,)"), "cut short"},
      {DICTIONARY("'<f4'", "(3,)"), "float32[3] has 3 elements, but it holds 2"},
      {DICTIONARY("'<f4'", "()") " x", "expected only padding"},
      {"{'descr': '<f4', 'shape': ()}", "lacks the key 'fortran_order'"},
      {"{'fortran_order': 0}", "expected True or False"},
      {"{'order': 'C'}", "the key 'order'"},
      {"{'descr", "expected a quoted string"},
      {"", "expected '{' at byte 0"}};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    write_npy(1, cases[i][0], "12345678", 8);
    assert_refused(cases[i][1]);
  }
}

static void limits_are_stated(void **state) {
  (void)state;
  char header[10002];
  (void)snprintf(header, sizeof header, "%-10000s", DICTIONARY("'|u1'", "()"));
  write_npy(2, header, "x", 1);
  vf_release(load());
  (void)snprintf(header, sizeof header, "%-10001s", DICTIONARY("'|u1'", "()"));
  write_npy(2, header, "x", 1);
  assert_refused("the header has 10001 bytes, but the limit is 10000");
  write_raw("wb", "\x93NUMPY\2\0\xff\xff\xff\xff", 12);
  assert_refused("the header has 4294967295 bytes");

  char *end = stpcpy(header, "{'shape': (");
  for (int i = 0; i <= VF_MAX_RANK; i++) end = stpcpy(end, "1,");
  write_npy(1, header, "x", 1);
  assert_refused("more than 64 axes");
}

static void other_files_are_refused_by_name(void **state) {
  (void)state;
  write_raw("wb", "", 0);
  assert_refused("the file is empty");
  write_raw("wb", "PK\3\4 zipped", 11);
  assert_refused(".npz");
  write_raw("wb", "\x80\4 pickled", 10);
  assert_refused("pickled data");
  /* The length of a safetensors header may start like a pickle or a zip archive. */
  write_raw("wb", "\x80\2\0\0\0\0\0\0{", 9);
  assert_refused(".safetensors");
  write_raw("wb", "PK\3\4\0\0\0\0{", 9);
  assert_refused(".safetensors");
  write_raw("wb", "\x80\0\0\0", 4);
  assert_refused("does not start with");
  write_raw("wb", "PK,value\n", 9);
  assert_refused("does not start with");
  write_raw("wb", "1,2,3\n", 6);
  assert_refused("not a .npy file");
  write_npy(4, DICTIONARY("'|u1'", "()"), "x", 1);
  assert_refused("version is 4.0");
}

static void a_file_cut_anywhere_is_refused(void **state) {
  (void)state;
  vf_tensor *x = counting(VF_INT16, VF_INTS(2, 2));
  assert_ok(vf_save_npy(x, PATH));
  for (off_t length = 128 + 8 - 1; length > 0; length--) {
    assert_int_equal(truncate(PATH, length), 0);
    assert_refused("cut short");
  }
  vf_release(x);
}

static void only_regular_files_are_touched(void **state) {
  (void)state;
  vf_tensor *x = counting(VF_INT8, VF_INTS(2));
  assert_int_equal(mkfifo("pipe", 0600), 0);
  assert_fails(VF_ERR_IO, "must be a regular file", vf_load_npy(&x, "pipe"));
  assert_fails(VF_ERR_IO, "must be a regular file", vf_save_npy(x, "pipe"));
  assert_fails(VF_ERR_IO, "it is a directory", vf_load_npy(&x, "."));
  assert_fails(VF_ERR_IO, "it is a directory", vf_save_npy(x, "."));
  assert_fails(VF_ERR_IO, "\"absent\": cannot open it: No such file", vf_load_npy(&x, "absent"));
  assert_fails(VF_ERR_IO, "No such file", vf_save_npy(x, "absent/x.npy"));
  assert_fails(VF_ERR_IO, "No such file", vf_save_npy(x, ""));
  assert_fails(VF_ERR_ARGUMENT, "path is NULL", vf_save_npy(x, NULL));
  char endless[10000] = "";
  memset(endless, 'x', sizeof endless - 1);
  assert_fails(VF_ERR_IO, "the path is longer than", vf_save_npy(x, endless));
  assert_int_equal(count_files(false), 1);
  vf_release(x);
}

static void what_the_format_cannot_hold_is_refused(void **state) {
  (void)state;
  vf_tensor *half = counting(VF_BFLOAT16, VF_INTS(1)), *one = counting(VF_INT64, VF_INTS(1)), *huge;
  assert_fails(VF_ERR_DTYPE, "cast to float32", vf_save_npy(half, PATH));
  assert_ok(vf_expand(&huge, one, VF_INTS(INT64_MAX)));
  assert_fails(VF_ERR_SHAPE, "more bytes than a file can", vf_save_npy(huge, PATH));
  assert_int_equal(count_files(false), 0);
  release_all(half, one, huge);
}

static void a_strided_view_is_saved_without_a_full_copy(void **state) {
  (void)state;
  vf_tensor *x = counting(VF_INT64, VF_INTS(3, 150001, 2)), *turned, *view;
  assert_ok(vf_permute(&turned, x, VF_AXES(2, 0, 1)));
  assert_ok(vf_slice(&view, turned, VF_AXIS(1), VF_NONE, VF_NONE, -2));
  start_counting_allocations(0);
  assert_ok(vf_save_npy(view, PATH));
  assert_in_range(stop_counting_allocations().largest, 1, (1 << 20) + 1024);
  assert_holds(view);
  release_all(x, turned, view);
}

static void the_mode_and_links_are_kept(void **state) {
  (void)state;
  struct stat facts;
  vf_tensor *x = counting(VF_INT8, VF_INTS(2)), *y = counting(VF_INT8, VF_INTS(3));
  const mode_t mask = umask(027);
  assert_int_equal(symlink(PATH, "link"), 0);
  assert_ok(vf_save_npy(x, "link"));
  assert_int_equal(stat(PATH, &facts), 0);
  assert_int_equal(facts.st_mode & 0777, 0640);

  assert_int_equal(chmod(PATH, 0604), 0);
  assert_ok(vf_save_npy(y, "./link"));
  assert_holds(y);
  assert_int_equal(stat(PATH, &facts), 0);
  assert_int_equal(facts.st_mode & 0777, 0604);
  assert_int_equal(lstat("link", &facts), 0);
  assert_true(S_ISLNK(facts.st_mode));

  assert_int_equal(symlink("loop", "loop"), 0);
  assert_fails(VF_ERR_IO, "symbolic links", vf_save_npy(x, "loop"));
  umask(mask);
  release_all(x, y);
}

/* A limit on file size fails a write part of the way, as a full disk does. */
static vf_status save_under_limit(const vf_tensor *x, void (*on_signal)(int)) {
  struct rlimit old;
  assert_int_equal(getrlimit(RLIMIT_FSIZE, &old), 0);
  assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, old.rlim_max}), 0);
  (void)signal(SIGXFSZ, on_signal);
  const vf_status status = vf_save_npy(x, PATH);
  assert_int_equal(setrlimit(RLIMIT_FSIZE, &old), 0);
  return status;
}

static void die(int number) {
  (void)number;
  (void)raise(SIGKILL);
}

static void an_interrupted_save_leaves_the_old_file(void **state) {
  (void)state;
  vf_tensor *old = counting(VF_INT8, VF_INTS(3)), *large = counting(VF_INT64, VF_INTS(1000));
  assert_ok(vf_save_npy(old, PATH));
  assert_fails(VF_ERR_IO, "cannot write it: File too large", save_under_limit(large, SIG_IGN));
  assert_holds(old);
  assert_int_equal(count_files(false), 1);

  int outcome;
  const pid_t child = fork();
  if (child == 0) _exit((int)save_under_limit(large, die));
  assert_int_equal(waitpid(child, &outcome, 0), child);
  assert_true(WIFSIGNALED(outcome));
  assert_holds(old);
  release_all(old, large);
}

static vf_status save_and_load(void *view) {
  vf_tensor *loaded = NULL;
  vf_status status = vf_save_npy(view, PATH);
  if (status == VF_OK) status = vf_load_npy(&loaded, PATH);
  vf_release(loaded);
  assert_int_equal(count_files(false), 1);
  return status;
}

static void each_allocation_may_fail(void **state) {
  (void)state;
  vf_tensor *x = counting(VF_FLOAT32, VF_INTS(2, 3)), *view;
  assert_ok(vf_transpose_2d(&view, x));
  assert_survives(x);
  assert_true(fail_each_allocation(save_and_load, view) >= 2);
  release_all(x, view);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, enter_directory, leave_directory)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(every_dtype_and_rank_survives),
      TEST(the_header_is_aligned_as_numpy_writes_it),
      TEST(other_writers_headers_are_read),
      TEST(both_byte_orders_are_read),
      TEST(fortran_order_needs_no_copy),
      TEST(any_nonzero_byte_is_true),
      TEST(bad_headers_are_refused_by_name),
      TEST(limits_are_stated),
      TEST(other_files_are_refused_by_name),
      TEST(a_file_cut_anywhere_is_refused),
      TEST(only_regular_files_are_touched),
      TEST(what_the_format_cannot_hold_is_refused),
      TEST(a_strided_view_is_saved_without_a_full_copy),
      TEST(the_mode_and_links_are_kept),
      TEST(an_interrupted_save_leaves_the_old_file),
      TEST(each_allocation_may_fail),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
