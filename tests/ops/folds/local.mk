check_PROGRAMS += tests/ops/folds/test_reference
TESTS += tests/ops/folds/test_reference
ISA_TESTS += tests/ops/folds/test_reference
tests_ops_folds_test_reference_SOURCES = \
  tests/ops/folds/test_reference.c tests/ops/folds/reference.c tests/ops/folds/reference.h

check_PROGRAMS += tests/ops/folds/test_extremes
TESTS += tests/ops/folds/test_extremes
ISA_TESTS += tests/ops/folds/test_extremes
