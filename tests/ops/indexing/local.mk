INDEXING_TESTS = \
  tests/ops/indexing/test_edges \
  tests/ops/indexing/test_reference \
  tests/ops/indexing/test_tiles
check_PROGRAMS += $(INDEXING_TESTS)
TESTS += $(INDEXING_TESTS)
THREAD_TESTS += tests/ops/indexing/test_tiles
tests_ops_indexing_test_reference_SOURCES = \
  tests/ops/indexing/test_reference.c tests/ops/indexing/reference.c tests/ops/indexing/reference.h
