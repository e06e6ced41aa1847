EXTRA_DIST += tests/formulas/random.lua tests/formulas/random.sh tests/formulas/traps.lua

# The script generates and compiles the module, and links it with this.
if HAVE_GENERATOR
TESTS += tests/formulas/random.sh
check_LTLIBRARIES += tests/formulas/libcompare.la
tests_formulas_libcompare_la_SOURCES = \
  tests/formulas/compare.c tests/formulas/evaluator.c tests/formulas/evaluator.h
tests_formulas_libcompare_la_LIBADD = $(LDADD)
tests_formulas_libcompare_la_LDFLAGS =
$(tests_formulas_libcompare_la_OBJECTS): | check-test-tools

LOCAL_MODULES += tests/formulas/traps
check_PROGRAMS += tests/formulas/test_traps
TESTS += tests/formulas/test_traps
ISA_TESTS += tests/formulas/test_traps
tests_formulas_test_traps_SOURCES = tests/formulas/test_traps.c
nodist_tests_formulas_test_traps_SOURCES = tests/formulas/traps.c
tests_formulas_test_traps_CPPFLAGS = $(AM_CPPFLAGS) -Itests/formulas
$(tests_formulas_test_traps_OBJECTS): | tests/formulas/traps.h
endif
