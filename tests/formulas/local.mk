EXTRA_DIST += tests/formulas/random.lua tests/formulas/random.sh

# The script generates and compiles the module, and links it with this.
if HAVE_GENERATOR
TESTS += tests/formulas/random.sh
check_LTLIBRARIES += tests/formulas/libcompare.la
tests_formulas_libcompare_la_SOURCES = \
  tests/formulas/compare.c tests/formulas/evaluator.c tests/formulas/evaluator.h
tests_formulas_libcompare_la_LIBADD = $(LDADD)
tests_formulas_libcompare_la_LDFLAGS =
$(tests_formulas_libcompare_la_OBJECTS): | check-test-tools
endif
