check_PROGRAMS += tests/ops/pointwise/test_pointwise
TESTS += tests/ops/pointwise/test_pointwise
ISA_TESTS += tests/ops/pointwise/test_pointwise

check_PROGRAMS += tests/ops/pointwise/test_operators
TESTS += tests/ops/pointwise/test_operators
ISA_TESTS += tests/ops/pointwise/test_operators
tests_ops_pointwise_test_operators_SOURCES = \
  tests/ops/pointwise/test_operators.c tests/ops/pointwise/operators.h \
  tests/ops/pointwise/operators_per_isa.h

EXTRA_DIST += tests/ops/pointwise/layer.lua tests/ops/pointwise/compiler_modes.sh

if HAVE_GENERATOR
LOCAL_MODULES += tests/ops/pointwise/layer

check_PROGRAMS += tests/ops/pointwise/test_vector_math
TESTS += tests/ops/pointwise/test_vector_math
TESTS += tests/ops/pointwise/compiler_modes.sh
AM_TESTS_ENVIRONMENT += export CPPFLAGS='$(CPPFLAGS)';
ISA_TESTS += tests/ops/pointwise/test_vector_math
tests_ops_pointwise_test_vector_math_SOURCES = \
  tests/ops/pointwise/test_vector_math.c tests/ops/pointwise/layer_functions.h
nodist_tests_ops_pointwise_test_vector_math_SOURCES = tests/ops/pointwise/layer.c
tests_ops_pointwise_test_vector_math_CPPFLAGS = \
  $(AM_CPPFLAGS) $(FIXTURE_CPPFLAGS) -Itests/ops/pointwise -I$(srcdir)/tests/ops/pointwise
$(tests_ops_pointwise_test_vector_math_OBJECTS): $(FIXTURE_MODE) | tests/ops/pointwise/layer.h
endif
