/* A child of fork works, wherever in the library another thread of its parent was. */
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "mock.h"

static void assert_child_succeeds(bool (*work)(void)) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(120); /* turns a hang into a failure */
    _exit(!work());
  }
  int outcome;
  assert_int_equal(waitpid(child, &outcome, 0), child);
  assert_int_equal(outcome, 0);
}

/* ---- An allocator that holds one thread up at each call, until the main thread has forked ---- */

static _Thread_local bool is_held_up;
static int arrived[2], resume[2]; /* pipes */

static void hold_up(void) {
  char byte = 0;
  if (is_held_up && (write(arrived[1], &byte, 1) != 1 || read(resume[0], &byte, 1) != 1)) abort();
}

static void *allocate(void *context, size_t bytes) {
  (void)context;
  hold_up();
  return malloc(bytes);
}

/* The block is spoilt first, so that a child which still points at it goes wrong. */
static void release(void *context, void *block, size_t bytes) {
  (void)context;
  memset(block, 0xA5, bytes);
  hold_up();
  free(block);
}

typedef struct worker {
  bool (*work)(void);
  bool succeeded;
} worker;

static void *work_held_up(void *context) {
  worker *w = context;
  is_held_up = true;
  w->succeeded = w->work();
  close(arrived[1]);
  return NULL;
}

/* At each allocation and each release in `work`, forks a child that does all of `work` itself. */
static void fork_throughout(bool (*work)(void)) {
  static const vf_allocator allocator = {
      .size = sizeof allocator, .allocate = allocate, .free = release};
  worker w = {work, false};
  pthread_t thread;
  int forks = 0;
  assert_true(pipe(arrived) == 0 && pipe(resume) == 0);
  assert_ok(vf_set_allocator(&allocator));
  assert_int_equal(pthread_create(&thread, NULL, work_held_up, &w), 0);
  for (char byte; read(arrived[0], &byte, 1) == 1; forks++) {
    assert_child_succeeds(work);
    assert_int_equal(write(resume[1], &byte, 1), 1);
  }
  assert_int_equal(pthread_join(thread, NULL), 0);
  assert_ok(vf_set_allocator(NULL));
  close(arrived[0]), close(resume[0]), close(resume[1]);
  assert_true(w.succeeded && forks > 0);
}

/* ---- The tests ---- */

static vf_tensor *column;

/* The second round finds the first one's copies of the view, now stale. */
static bool write_and_read_column(void) {
  bool right = true;
  for (int32_t value = 1; right && value <= 2; value++) {
    int32_t read[3] = {0}, cloned[3] = {0};
    vf_tensor *clone = NULL;
    right = vf_fill_(column, VF_SCALAR(value)) == VF_OK &&
            vf_to_array(column, read, sizeof read) == VF_OK && vf_clone(&clone, column) == VF_OK &&
            vf_to_array(clone, cloned, sizeof cloned) == VF_OK && read[2] == value &&
            cloned[2] == value;
    vf_release(clone);
  }
  return right;
}

static void packed_works_though_a_thread_was_using_the_tensor(void **state) {
  (void)state;
  vf_tensor *base = onto(built_in("packed"), counting(VF_INT32, VF_INTS(3, 4)));
  assert_ok(vf_select(&column, base, VF_AXIS(1), 2));
  fork_throughout(write_and_read_column);
  release_all(base, column);
}

static vf_status compile(vf_call *call, void *context, void **program, size_t *group_size,
                         const char *source) {
  (void)call, (void)source;
  *program = context;
  *group_size = 1;
  return VF_OK;
}

static vf_status launch(vf_call *call, void *context, const vf_launch *l) {
  (void)call, (void)context, (void)l;
  hold_up();
  return VF_OK;
}

static void free_program(void *context, void *program) { (void)context, (void)program; }

static bool fill_column(void) { return vf_fill_(column, VF_SCALAR(1)) == VF_OK; }

static void a_device_works_though_a_thread_was_compiling_or_launching(void **state) {
  (void)state;
  mock m;
  vf_backend_table table = mock_table(&m, FOUR_FUNCTIONS);
  table.strided = true;
  table.compile = compile;
  table.launch = launch;
  table.free_program = free_program;
  table.group_size = table.local_bytes = 4096;
  mock_start_with(&m, &table);
  column = onto(m.backend, counting(VF_INT32, VF_INTS(3)));
  fork_throughout(fill_column);
  vf_release(column);
  mock_stop(&m);
}

static atomic_bool finished;

static bool list_modules(void) { return vf_loaded_module(0) && !vf_loaded_module(1000); }

static void *keep_listing_modules(void *context) {
  while (!atomic_load(&finished)) (void)list_modules();
  return context;
}

static void modules_can_be_listed_though_a_thread_was_doing_so(void **state) {
  (void)state;
  pthread_t thread;
  assert_int_equal(pthread_create(&thread, NULL, keep_listing_modules, NULL), 0);
  for (int round = 0; round < 50; round++) assert_child_succeeds(list_modules);
  atomic_store(&finished, true);
  assert_int_equal(pthread_join(thread, NULL), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(packed_works_though_a_thread_was_using_the_tensor),
      cmocka_unit_test(a_device_works_though_a_thread_was_compiling_or_launching),
      cmocka_unit_test(modules_can_be_listed_though_a_thread_was_doing_so),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
