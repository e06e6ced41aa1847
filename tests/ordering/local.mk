check_PROGRAMS += tests/ordering/test_ordering
TESTS += tests/ordering/test_ordering
ISA_TESTS += tests/ordering/test_ordering
tests_ordering_test_ordering_SOURCES = \
  tests/ordering/test_ordering.c tests/ordering/reference.c tests/ordering/reference.h
