# "make check". A cmocka program needs no more than its line in check_PROGRAMS and in TESTS.

AM_DEFAULT_SOURCE_EXT = .c
AM_CPPFLAGS += -I$(srcdir)/tests/c -D_DEFAULT_SOURCE $(CMOCKA_CFLAGS)
LDADD = tests/c/libsupport.la libviewfold.la $(CMOCKA_LIBS)
AM_LDFLAGS = -no-install

check_LTLIBRARIES = tests/c/libsupport.la
tests_c_libsupport_la_SOURCES = \
  tests/c/support.c tests/c/support.h tests/c/awkward.c tests/c/awkward.h \
  tests/c/exact.c tests/c/exact.h
tests_c_libsupport_la_LDFLAGS =
$(tests_c_libsupport_la_OBJECTS): | check-test-tools

PHONY_TARGETS += check-test-tools
check-test-tools:
	@test -z "$(MISSING_TEST_TOOLS)" || { \
	  echo "The tests need:" $(MISSING_TEST_TOOLS)". Install that and run configure again." >&2; exit 1; }

# What scripts among the tests may rely on.
AM_TESTS_ENVIRONMENT = \
  export top_srcdir='$(abs_top_srcdir)' top_builddir='$(abs_top_builddir)' \
    CC='$(CC)' CFLAGS='$(CFLAGS)' CXX='$(CXX)' LDFLAGS='$(LDFLAGS)' LUA='$(LUA)' MAKE='$(MAKE)' \
    ISA_TESTS='$(ISA_TESTS)';
TEST_EXTENSIONS = .sh
SH_LOG_COMPILER = $(SHELL)

# Programs that test code which is compiled per instruction set.
ISA_TESTS =
TESTS += tests/each_isa.sh
EXTRA_DIST += tests/each_isa.sh

# Programs that CI runs again under ThreadSanitizer.
THREAD_TESTS =

include tests/backends/local.mk
include tests/folds/local.mk
include tests/indexing/local.mk
include tests/pointwise/local.mk

include tests/c/core.mk
include tests/surface/local.mk
include tests/downstream/local.mk
include tests/capture/local.mk
include tests/lanes/local.mk
include tests/ordering/local.mk
include tests/laws/local.mk
include tests/dlpack/local.mk
include tests/python/local.mk
include tests/lua/local.mk
include tests/labels/local.mk
include tests/fuzz/local.mk
