# The suites that the target "tests" generates: for the stock modules, and for one with planted bugs.

EXTRA_DIST += tests/laws/planted.lua tests/laws/planted.sh tests/laws/stock.sh

if HAVE_GENERATOR
TESTS += tests/laws/planted.sh tests/laws/stock.sh
AM_TESTS_ENVIRONMENT += export OPENMP_CFLAGS='$(OPENMP_CFLAGS)';

check_PROGRAMS += tests/laws/reductions_test
nodist_tests_laws_reductions_test_SOURCES = tests/laws/reductions_test.c
check_PROGRAMS += tests/laws/scans_test
nodist_tests_laws_scans_test_SOURCES = tests/laws/scans_test.c
check_PROGRAMS += tests/laws/ordering_test
nodist_tests_laws_ordering_test_SOURCES = tests/laws/ordering_test.c
check_PROGRAMS += tests/laws/indexing_test
nodist_tests_laws_indexing_test_SOURCES = tests/laws/indexing_test.c
check_PROGRAMS += tests/laws/pointwise_test
nodist_tests_laws_pointwise_test_SOURCES = tests/laws/pointwise_test.c
check_PROGRAMS += tests/laws/views_test
nodist_tests_laws_views_test_SOURCES = tests/laws/views_test.c

STOCK_SUITES = $(STOCK_MODULES:%=tests/laws/%_test.c)
$(STOCK_SUITES): tests/laws/%_test.c: gen/ops/%.lua $(GENERATOR_FILES) | bin/viewfold
	$(AM_V_GEN)bin/viewfold generate $< --target tests -o tests/laws && touch $@

LOCAL_MODULES += tests/laws/planted
check_PROGRAMS += tests/laws/planted
tests_laws_planted_SOURCES = tests/laws/planted_kernels.c
nodist_tests_laws_planted_SOURCES = tests/laws/planted.c tests/laws/planted_test.c
tests_laws_planted_CPPFLAGS = $(PUBLIC_CPPFLAGS) $(CMOCKA_CFLAGS) -Itests/laws
$(tests_laws_planted_OBJECTS): | tests/laws/planted.h
tests/laws/planted.stamp: GENERATE_FLAGS = --target c,tests
tests/laws/planted_test.c: tests/laws/planted.stamp ;

CLEANFILES += $(STOCK_SUITES) tests/laws/planted_test.c
endif
