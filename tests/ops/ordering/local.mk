check_PROGRAMS += tests/ops/ordering/test_ordering
TESTS += tests/ops/ordering/test_ordering
ISA_TESTS += tests/ops/ordering/test_ordering
tests_ops_ordering_test_ordering_SOURCES = \
  tests/ops/ordering/test_ordering.c tests/ops/ordering/reference.c tests/ops/ordering/reference.h
