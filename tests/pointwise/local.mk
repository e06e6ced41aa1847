POINTWISE_TESTS = tests/pointwise/test_pointwise tests/pointwise/test_vector_math
check_PROGRAMS += $(POINTWISE_TESTS)
TESTS += $(POINTWISE_TESTS)
ISA_TESTS += $(POINTWISE_TESTS)
tests_pointwise_test_vector_math_SOURCES = \
  tests/pointwise/test_vector_math.c tests/pointwise/quick_exp.h
tests_pointwise_test_vector_math_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/tests/pointwise
