EXTRA_DIST += tests/capture/captures.lua

if HAVE_GENERATOR
LOCAL_MODULES += tests/capture/captures

check_PROGRAMS += tests/capture/test_capture
TESTS += tests/capture/test_capture
tests_capture_test_capture_SOURCES = tests/capture/test_capture.c
nodist_tests_capture_test_capture_SOURCES = tests/capture/captures.c
tests_capture_test_capture_CPPFLAGS = $(AM_CPPFLAGS) -Itests/capture
$(tests_capture_test_capture_OBJECTS): | tests/capture/captures.h
endif
