EXTRA_DIST += tests/formulas/random.lua tests/formulas/random.sh tests/formulas/traps.lua \
  tests/formulas/named.lua tests/formulas/random_axes.sh \
  tests/formulas/axes/compare.py tests/formulas/axes/draw.py tests/formulas/axes/terms.py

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
tests_formulas_test_traps_SOURCES = tests/formulas/test_traps.c tests/formulas/held.h
nodist_tests_formulas_test_traps_SOURCES = tests/formulas/traps.c
tests_formulas_test_traps_CPPFLAGS = $(AM_CPPFLAGS) $(FIXTURE_CPPFLAGS) -Itests/formulas
$(tests_formulas_test_traps_OBJECTS): $(FIXTURE_MODE) | tests/formulas/traps.h

LOCAL_MODULES += tests/formulas/named
check_PROGRAMS += tests/formulas/test_named
TESTS += tests/formulas/test_named
ISA_TESTS += tests/formulas/test_named
tests_formulas_test_named_SOURCES = tests/formulas/test_named.c tests/formulas/held.h
nodist_tests_formulas_test_named_SOURCES = tests/formulas/named.c
tests_formulas_test_named_CPPFLAGS = $(AM_CPPFLAGS) $(FIXTURE_CPPFLAGS) -Itests/formulas
$(tests_formulas_test_named_OBJECTS): $(FIXTURE_MODE) | tests/formulas/named.h

if HAVE_PYTHON
TESTS += tests/formulas/random_axes.sh
endif
endif
