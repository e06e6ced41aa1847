# "make check". A cmocka program needs no more than its line in check_PROGRAMS and in TESTS.

AM_DEFAULT_SOURCE_EXT = .c
AM_CPPFLAGS += -I$(srcdir)/tests/support -D_DEFAULT_SOURCE $(CMOCKA_CFLAGS)
LDADD = tests/support/libsupport.la libviewfold.la $(CMOCKA_LIBS)
AM_LDFLAGS = -no-install

check_LTLIBRARIES = tests/support/libsupport.la
tests_support_libsupport_la_SOURCES = \
  tests/support/support.c tests/support/support.h tests/support/awkward.c tests/support/awkward.h \
  tests/support/exact.c tests/support/exact.h tests/support/stack.h
tests_support_libsupport_la_LDFLAGS =
$(tests_support_libsupport_la_OBJECTS): | check-test-tools

PHONY_TARGETS += check-test-tools
check-test-tools:
	@test -z "$(MISSING_TEST_TOOLS)" || { \
	  echo "The tests need:" $(MISSING_TEST_TOOLS)". Install that and run configure again." >&2; exit 1; }

# What scripts among the tests may rely on.
AM_TESTS_ENVIRONMENT = \
  export top_srcdir='$(abs_top_srcdir)' top_builddir='$(abs_top_builddir)' \
    CC='$(CC)' CFLAGS='$(CFLAGS)' CXX='$(CXX)' LDFLAGS='$(LDFLAGS)' LUA='$(LUA)' MAKE='$(MAKE)' \
    ISA_TESTS='$(ISA_TESTS)';
# Tests run side by side, so an idle OpenMP thread must not spin.
AM_TESTS_ENVIRONMENT += export OMP_WAIT_POLICY=passive;
TEST_EXTENSIONS = .sh
SH_LOG_COMPILER = $(SHELL)

# Each test's times go into its .trs file.
LOG_DRIVER = $(SHELL) $(srcdir)/tests/timed.sh $(SHELL) $(srcdir)/build-aux/test-driver
SH_LOG_DRIVER = $(LOG_DRIVER)
PY_LOG_DRIVER = $(LOG_DRIVER)
EXTRA_DIST += tests/timed.sh

# Lists the tests that have run, with the one that took the most processor time first.
PHONY_TARGETS += slowest
slowest:
	@echo '    cpu  elapsed  test'
	@$(AWK) '$$1 == ":seconds:" { elapsed = $$2 } \
	  $$1 == ":cpu-seconds:" { printf "%7s %8s  %s\n", $$2, elapsed, FILENAME }' \
	  /dev/null $(wildcard $(TEST_LOGS:.log=.trs)) | sed 's/\.trs$$//' | sort -rn

# Programs that test code which is compiled per instruction set. The module of a test that is about
# anything else is compiled with -DVF_BASELINE_ONLY, which takes a third of the time.
ISA_TESTS =
TESTS += tests/each_isa.sh
EXTRA_DIST += tests/each_isa.sh

# The large modules of those programs take minutes to compile for every set, so they get the baseline
# alone unless VIEWFOLD_THOROUGH is set, as in CI. Their objects depend on FIXTURE_MODE, a file
# whose name says which they got.
FIXTURE_CPPFLAGS = $(if $(VIEWFOLD_THOROUGH),,-DVF_BASELINE_ONLY)
FIXTURE_MODE = tests/$(if $(VIEWFOLD_THOROUGH),thorough,quick).mode
CLEANFILES += tests/*.mode
$(FIXTURE_MODE):
	$(AM_V_at)$(MKDIR_P) tests && rm -f tests/*.mode && touch $@

# Programs that CI runs again under ThreadSanitizer.
THREAD_TESTS =

# The first folders mirror those of src/.
include tests/include/local.mk
include tests/core/local.mk
include tests/engine/local.mk
include tests/views/local.mk
include tests/standalone/local.mk
include tests/llama/local.mk
include tests/backends/local.mk
include tests/labels/local.mk
include tests/io/local.mk
include tests/testkit/local.mk
include tests/axes/local.mk
include tests/ops/folds/local.mk
include tests/ops/gradients/local.mk
include tests/ops/indexing/local.mk
include tests/ops/ordering/local.mk
include tests/ops/pointwise/local.mk
include tests/python/local.mk

include tests/gen/local.mk
include tests/formulas/local.mk
include tests/plain/local.mk
include tests/devices/local.mk
include tests/plain/wrappers.mk
include tests/downstream/local.mk
include tests/fuzz/local.mk
