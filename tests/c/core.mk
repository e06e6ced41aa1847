# The runtime's core: tensors, dtypes, shapes, out, views, closures, threads, printing and files.

CORE_TESTS = \
  tests/c/test_allocation_faults \
  tests/c/test_closures \
  tests/c/test_dtypes \
  tests/c/test_extremes \
  tests/c/test_limits \
  tests/c/test_npy \
  tests/c/test_out \
  tests/c/test_print \
  tests/c/test_shape \
  tests/c/test_tensor \
  tests/c/test_threads \
  tests/c/test_views

check_PROGRAMS += $(CORE_TESTS)
TESTS += $(CORE_TESTS)
THREAD_TESTS += tests/c/test_threads
ISA_TESTS += tests/c/test_dtypes

TESTS += tests/limits.sh
EXTRA_DIST += tests/limits.sh
