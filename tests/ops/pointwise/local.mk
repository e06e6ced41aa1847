POINTWISE_TESTS = tests/ops/pointwise/test_pointwise tests/ops/pointwise/test_vector_math
check_PROGRAMS += $(POINTWISE_TESTS)
TESTS += $(POINTWISE_TESTS)
ISA_TESTS += $(POINTWISE_TESTS)
tests_ops_pointwise_test_vector_math_SOURCES = \
  tests/ops/pointwise/test_vector_math.c tests/ops/pointwise/quick_exp.h
tests_ops_pointwise_test_vector_math_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/tests/ops/pointwise
