check_PROGRAMS += tests/folds/test_reference
TESTS += tests/folds/test_reference
ISA_TESTS += tests/folds/test_reference
tests_folds_test_reference_SOURCES = \
  tests/folds/test_reference.c tests/folds/reference.c tests/folds/reference.h

check_PROGRAMS += tests/folds/test_extremes
TESTS += tests/folds/test_extremes
ISA_TESTS += tests/folds/test_extremes
