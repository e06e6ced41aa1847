BACKEND_TESTS = \
  tests/backends/test_compiling \
  tests/backends/test_conformance \
  tests/backends/test_cost \
  tests/backends/test_faults \
  tests/backends/test_fork \
  tests/backends/test_ops \
  tests/backends/test_programs \
  tests/backends/test_sparse \
  tests/backends/test_table \
  tests/backends/test_threads
check_PROGRAMS += $(BACKEND_TESTS)
TESTS += $(BACKEND_TESTS)
THREAD_TESTS += tests/backends/test_threads

check_LTLIBRARIES += tests/backends/libmock.la
tests_backends_libmock_la_SOURCES = \
  tests/backends/calls.c tests/backends/calls.h tests/backends/mock.c tests/backends/mock.h
tests_backends_libmock_la_LDFLAGS =

tests_backends_test_compiling_LDADD = tests/backends/libmock.la $(LDADD)
tests_backends_test_conformance_LDADD = tests/backends/libmock.la $(LDADD)
tests_backends_test_cost_LDADD = tests/backends/libmock.la $(LDADD)
tests_backends_test_faults_LDADD = $(SHAPED) tests/backends/libmock.la $(LDADD)
tests_backends_test_fork_LDADD = tests/backends/libmock.la $(LDADD)
tests_backends_test_ops_LDADD = $(SHAPED) tests/backends/libmock.la $(LDADD)
tests_backends_test_programs_LDADD = tests/backends/libmock.la $(LDADD)
tests_backends_test_sparse_LDADD = tests/backends/libmock.la $(LDADD)
tests_backends_test_table_LDADD = tests/backends/libmock.la $(LDADD)
tests_backends_test_threads_LDADD = tests/backends/libmock.la $(LDADD)

# CI compiles what this writes as CUDA.
check_PROGRAMS += tests/backends/write_programs

EXTRA_DIST += \
  tests/backends/graphs.lua tests/backends/parts.lua \
  tests/backends/fused.lua tests/backends/fused/clip.h \
  tests/backends/fused/limits_of.h tests/backends/fused/operate.h \
  tests/backends/fused/table.h tests/backends/opencl.sh

if HAVE_GENERATOR
LOCAL_MODULES += tests/backends/parts

check_PROGRAMS += tests/backends/test_provided
TESTS += tests/backends/test_provided
tests_backends_test_provided_SOURCES = tests/backends/test_provided.c
nodist_tests_backends_test_provided_SOURCES = tests/backends/parts.c
tests_backends_test_provided_CPPFLAGS = $(AM_CPPFLAGS) -Itests/backends
tests_backends_test_provided_LDADD = tests/backends/libmock.la $(LDADD)
$(tests_backends_test_provided_OBJECTS): | tests/backends/parts.h

LOCAL_MODULES += tests/backends/graphs

check_PROGRAMS += tests/backends/test_lazy
TESTS += tests/backends/test_lazy
tests_backends_test_lazy_SOURCES = tests/backends/test_lazy.c
nodist_tests_backends_test_lazy_SOURCES = tests/backends/graphs.c
tests_backends_test_lazy_CPPFLAGS = $(AM_CPPFLAGS) -Itests/backends -DVF_BASELINE_ONLY
tests_backends_test_lazy_LDADD = \
  $(SHAPED) examples/backend/lazy/liblazy.la tests/backends/libmock.la $(LDADD)
$(tests_backends_test_lazy_OBJECTS): | tests/backends/graphs.h

LOCAL_MODULES += tests/backends/fused
tests/backends/fused.stamp: $(wildcard $(srcdir)/tests/backends/fused/*.h)

check_PROGRAMS += tests/backends/test_opencl
TESTS += tests/backends/opencl.sh
tests_backends_test_opencl_SOURCES = tests/backends/test_opencl.c
nodist_tests_backends_test_opencl_SOURCES = tests/backends/fused.c
tests_backends_test_opencl_CPPFLAGS = \
  $(AM_CPPFLAGS) -Itests/backends -I$(srcdir)/tests/backends -DVF_BASELINE_ONLY
tests_backends_test_opencl_LDADD = tests/backends/libmock.la $(LDADD)
$(tests_backends_test_opencl_OBJECTS): | tests/backends/fused.h
endif
