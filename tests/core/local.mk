CORE_TESTS = \
  tests/core/test_dtypes \
  tests/core/test_limits \
  tests/core/test_shape \
  tests/core/test_tensor
check_PROGRAMS += $(CORE_TESTS)
TESTS += $(CORE_TESTS)
ISA_TESTS += tests/core/test_dtypes

TESTS += tests/core/limits.sh tests/core/threads.sh
EXTRA_DIST += tests/core/limits.sh tests/core/threads.sh \
  tests/core/threads_host.c tests/core/threads_plugin.c
