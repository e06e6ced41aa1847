BACKEND_TESTS = \
  tests/backends/test_conformance \
  tests/backends/test_cost \
  tests/backends/test_faults \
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

tests_backends_test_conformance_LDADD = tests/backends/libmock.la $(LDADD)
tests_backends_test_cost_LDADD = tests/backends/libmock.la $(LDADD)
tests_backends_test_faults_LDADD = tests/backends/libmock.la $(LDADD)
tests_backends_test_ops_LDADD = tests/backends/libmock.la $(LDADD)
tests_backends_test_programs_LDADD = tests/backends/libmock.la $(LDADD)
tests_backends_test_sparse_LDADD = tests/backends/libmock.la $(LDADD)
tests_backends_test_table_LDADD = tests/backends/libmock.la $(LDADD)
tests_backends_test_threads_LDADD = tests/backends/libmock.la $(LDADD)

EXTRA_DIST += tests/backends/parts.lua

if HAVE_GENERATOR
LOCAL_MODULES += tests/backends/parts

check_PROGRAMS += tests/backends/test_provided
TESTS += tests/backends/test_provided
tests_backends_test_provided_SOURCES = tests/backends/test_provided.c
nodist_tests_backends_test_provided_SOURCES = tests/backends/parts.c
tests_backends_test_provided_CPPFLAGS = $(AM_CPPFLAGS) -Itests/backends
tests_backends_test_provided_LDADD = tests/backends/libmock.la $(LDADD)
$(tests_backends_test_provided_OBJECTS): | tests/backends/parts.h
endif
