VIEW_TESTS = \
  tests/views/test_closures \
  tests/views/test_views
check_PROGRAMS += $(VIEW_TESTS)
TESTS += $(VIEW_TESTS)

EXTRA_DIST += tests/views/captures.lua

if HAVE_GENERATOR
LOCAL_MODULES += tests/views/captures

check_PROGRAMS += tests/views/test_capture
TESTS += tests/views/test_capture
tests_views_test_capture_SOURCES = tests/views/test_capture.c
nodist_tests_views_test_capture_SOURCES = tests/views/captures.c
tests_views_test_capture_CPPFLAGS = $(AM_CPPFLAGS) -Itests/views
$(tests_views_test_capture_OBJECTS): | tests/views/captures.h
endif
