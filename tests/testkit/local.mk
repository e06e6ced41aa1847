# The suites that the target "tests" generates: for the stock modules, and for one with planted bugs.

EXTRA_DIST += tests/testkit/planted.lua tests/testkit/planted.sh tests/testkit/stock.sh

if HAVE_GENERATOR
TESTS += tests/testkit/planted.sh tests/testkit/stock.sh
AM_TESTS_ENVIRONMENT += export OPENMP_CFLAGS='$(OPENMP_CFLAGS)';

check_PROGRAMS += tests/testkit/reductions_test
nodist_tests_testkit_reductions_test_SOURCES = tests/testkit/reductions_test.c
check_PROGRAMS += tests/testkit/scans_test
nodist_tests_testkit_scans_test_SOURCES = tests/testkit/scans_test.c
check_PROGRAMS += tests/testkit/ordering_test
nodist_tests_testkit_ordering_test_SOURCES = tests/testkit/ordering_test.c
check_PROGRAMS += tests/testkit/indexing_test
nodist_tests_testkit_indexing_test_SOURCES = tests/testkit/indexing_test.c
check_PROGRAMS += tests/testkit/pointwise_test
nodist_tests_testkit_pointwise_test_SOURCES = tests/testkit/pointwise_test.c
check_PROGRAMS += tests/testkit/views_test
nodist_tests_testkit_views_test_SOURCES = tests/testkit/views_test.c
check_PROGRAMS += tests/testkit/gradients_test
nodist_tests_testkit_gradients_test_SOURCES = tests/testkit/gradients_test.c

STOCK_SUITES = $(STOCK_MODULES:%=tests/testkit/%_test.c)
$(STOCK_SUITES): tests/testkit/%_test.c: gen/ops/%.lua $(STOCK_DESCRIPTIONS) $(GENERATOR_FILES) | bin/viewfold
	$(AM_V_GEN)bin/viewfold generate $< --target tests -o tests/testkit && touch $@

LOCAL_MODULES += tests/testkit/planted
check_PROGRAMS += tests/testkit/planted
tests_testkit_planted_SOURCES = tests/testkit/planted_kernels.c
nodist_tests_testkit_planted_SOURCES = tests/testkit/planted.c tests/testkit/planted_test.c
tests_testkit_planted_CPPFLAGS = $(PUBLIC_CPPFLAGS) $(CMOCKA_CFLAGS) -Itests/testkit -DVF_BASELINE_ONLY
$(tests_testkit_planted_OBJECTS): | tests/testkit/planted.h
tests/testkit/planted.stamp: GENERATE_FLAGS = --target c,tests
tests/testkit/planted_test.c: tests/testkit/planted.stamp ;

CLEANFILES += $(STOCK_SUITES) tests/testkit/planted_test.c
endif
