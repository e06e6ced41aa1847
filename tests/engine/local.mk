ENGINE_TESTS = \
  tests/engine/test_allocation_faults \
  tests/engine/test_extremes \
  tests/engine/test_out \
  tests/engine/test_small \
  tests/engine/test_stack \
  tests/engine/test_threads
check_PROGRAMS += $(ENGINE_TESTS)
TESTS += $(ENGINE_TESTS)
ISA_TESTS += tests/engine/test_small
THREAD_TESTS += tests/engine/test_threads

EXTRA_DIST += tests/engine/formulas.lua tests/engine/operands.lua tests/engine/probes.lua \
  tests/engine/results.lua

if HAVE_GENERATOR
LOCAL_MODULES += tests/engine/formulas tests/engine/operands tests/engine/probes tests/engine/results

check_PROGRAMS += tests/engine/test_lanes
TESTS += tests/engine/test_lanes
THREAD_TESTS += tests/engine/test_lanes
tests_engine_test_lanes_SOURCES = tests/engine/kernels.c tests/engine/test_lanes.c
nodist_tests_engine_test_lanes_SOURCES = tests/engine/probes.c
tests_engine_test_lanes_CPPFLAGS = $(AM_CPPFLAGS) -Itests/engine
$(tests_engine_test_lanes_OBJECTS): | tests/engine/probes.h

# Two programs share this module.
check_LTLIBRARIES += tests/engine/libformulas.la
nodist_tests_engine_libformulas_la_SOURCES = tests/engine/formulas.c
tests_engine_libformulas_la_CPPFLAGS = $(PUBLIC_CPPFLAGS) $(FIXTURE_CPPFLAGS) -Itests/engine
tests_engine_libformulas_la_LDFLAGS =
$(tests_engine_libformulas_la_OBJECTS): $(FIXTURE_MODE)

check_PROGRAMS += tests/engine/test_settling
TESTS += tests/engine/test_settling
ISA_TESTS += tests/engine/test_settling
THREAD_TESTS += tests/engine/test_settling
tests_engine_test_settling_SOURCES = tests/engine/test_settling.c
tests_engine_test_settling_LDADD = tests/engine/libformulas.la $(LDADD)
tests_engine_test_settling_CPPFLAGS = $(AM_CPPFLAGS) -Itests/engine
$(tests_engine_test_settling_OBJECTS): | tests/engine/formulas.h

OWN_OP_TESTS = tests/engine/test_formulas tests/engine/test_operands tests/engine/test_results
check_PROGRAMS += $(OWN_OP_TESTS)
TESTS += $(OWN_OP_TESTS)
ISA_TESTS += $(OWN_OP_TESTS)

tests_engine_test_formulas_SOURCES = tests/engine/test_formulas.c
tests_engine_test_formulas_LDADD = tests/engine/libformulas.la $(LDADD)
tests_engine_test_formulas_CPPFLAGS = $(AM_CPPFLAGS) -Itests/engine
$(tests_engine_test_formulas_OBJECTS): | tests/engine/formulas.h

tests_engine_test_operands_SOURCES = \
  tests/engine/operand_kernels.c tests/engine/parts.h tests/engine/test_operands.c \
  tests/engine/totals.h tests/engine/weighted_median.h
nodist_tests_engine_test_operands_SOURCES = tests/engine/operands.c
tests_engine_test_operands_CPPFLAGS = \
  $(AM_CPPFLAGS) $(FIXTURE_CPPFLAGS) -Itests/engine -I$(srcdir)/tests/engine
$(tests_engine_test_operands_OBJECTS): $(FIXTURE_MODE) | tests/engine/operands.h

tests_engine_test_results_SOURCES = tests/engine/result_kernels.c tests/engine/test_results.c
nodist_tests_engine_test_results_SOURCES = tests/engine/results.c
tests_engine_test_results_CPPFLAGS = $(AM_CPPFLAGS) $(FIXTURE_CPPFLAGS) -Itests/engine
$(tests_engine_test_results_OBJECTS): $(FIXTURE_MODE) | tests/engine/results.h
endif
