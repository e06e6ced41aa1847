INDEXING_TESTS = \
  tests/indexing/test_edges \
  tests/indexing/test_reference \
  tests/indexing/test_tiles
check_PROGRAMS += $(INDEXING_TESTS)
TESTS += $(INDEXING_TESTS)
THREAD_TESTS += tests/indexing/test_tiles
tests_indexing_test_reference_SOURCES = \
  tests/indexing/test_reference.c tests/indexing/reference.c tests/indexing/reference.h
