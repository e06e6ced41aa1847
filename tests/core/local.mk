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

TESTS += tests/core/unload.sh
EXTRA_DIST += tests/core/unload.sh tests/core/unload_host.c

# A plugin with a copy of the library in it, as a static library gives. -rpath makes it shared.
check_LTLIBRARIES += tests/core/unload_whole.la
tests_core_unload_whole_la_SOURCES = tests/core/unload_plugin.c
tests_core_unload_whole_la_LIBADD = $(libviewfold_la_OBJECTS) $(STOCK_KERNELS)
tests_core_unload_whole_la_DEPENDENCIES = $(tests_core_unload_whole_la_LIBADD)
tests_core_unload_whole_la_LDFLAGS = -module -avoid-version -rpath /nowhere $(OPENMP_CFLAGS)
