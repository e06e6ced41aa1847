# Ops and views with named axes. One module serves these tests, those that walk the op table, and
# Python's. It has kernels for the baseline only, which keeps the build short.

EXTRA_DIST += tests/axes/ops.lua tests/axes/padded.sh tests/axes/shaped.lua tests/axes/suite.sh \
  tests/axes/twin.lua

if HAVE_GENERATOR
LOCAL_MODULES += tests/axes/shaped
STANDALONE_MODULES += tests/axes/twin
AXES_STAMPS = tests/axes/shaped.stamp tests/axes/twin.stamp
$(AXES_STAMPS): tests/axes/ops.lua
tests/axes/shaped.stamp: GENERATE_FLAGS = $(srcdir)/tests/axes/ops.lua --target c,tests
tests/axes/shaped_test.c: tests/axes/shaped.stamp ;
CLEANFILES += tests/axes/shaped_test.c tests/axes/twin_thunks.h

# Programs link the object itself, since nothing might refer to it in an archive.
SHAPED = tests/axes/libshaped_la-shaped.lo
check_LTLIBRARIES += tests/axes/libshaped.la
nodist_tests_axes_libshaped_la_SOURCES = tests/axes/shaped.c
tests_axes_libshaped_la_CPPFLAGS = $(PUBLIC_CPPFLAGS) -Itests/axes -DVF_BASELINE_ONLY
tests_axes_libshaped_la_LDFLAGS =

check_PROGRAMS += tests/axes/shaped_test
TESTS += tests/axes/suite.sh
nodist_tests_axes_shaped_test_SOURCES = tests/axes/shaped_test.c
tests_axes_shaped_test_LDADD = $(SHAPED) $(LDADD)

AXES_TESTS = tests/axes/test_backends tests/axes/test_labels
check_PROGRAMS += $(AXES_TESTS)
TESTS += $(AXES_TESTS)
tests_axes_test_backends_CPPFLAGS = $(AM_CPPFLAGS) -Itests/axes
tests_axes_test_backends_LDADD = $(SHAPED) tests/backends/libmock.la $(LDADD)
tests_axes_test_labels_CPPFLAGS = $(AM_CPPFLAGS) -Itests/axes
tests_axes_test_labels_LDADD = $(SHAPED) $(LDADD)
$(tests_axes_test_backends_OBJECTS) $(tests_axes_test_labels_OBJECTS): | tests/axes/shaped.h

TESTS += tests/axes/padded.sh
check_PROGRAMS += tests/axes/test_same_bits
TESTS += tests/axes/test_same_bits
tests/axes/twin.stamp: GENERATE_FLAGS = $(srcdir)/tests/axes/ops.lua --target standalone,thunks \
  -T $(srcdir)/tests/standalone/templates
tests/axes/twin.stamp: tests/standalone/templates/thunks/NAME_thunks.h.m4
tests_axes_test_same_bits_SOURCES = tests/standalone/test_same_bits.c
nodist_tests_axes_test_same_bits_SOURCES = tests/axes/twin.c
tests_axes_test_same_bits_CPPFLAGS = $(AM_CPPFLAGS) -Itests/axes -DVF_BASELINE_ONLY
tests_axes_test_same_bits_LDADD = $(SHAPED) $(LDADD)
$(tests_axes_test_same_bits_OBJECTS): | tests/axes/twin.h
endif

# These walk the op table.
tests_engine_test_allocation_faults_LDADD = $(SHAPED) $(LDADD)
tests_engine_test_extremes_LDADD = $(SHAPED) $(LDADD)
tests_engine_test_stack_LDADD = $(SHAPED) $(LDADD)
tests_labels_test_every_op_LDADD = $(SHAPED) $(LDADD)
