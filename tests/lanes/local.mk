EXTRA_DIST += tests/lanes/probes.lua

if HAVE_GENERATOR
LOCAL_MODULES += tests/lanes/probes

check_PROGRAMS += tests/lanes/test_lanes
TESTS += tests/lanes/test_lanes
THREAD_TESTS += tests/lanes/test_lanes
tests_lanes_test_lanes_SOURCES = tests/lanes/kernels.c tests/lanes/test_lanes.c
nodist_tests_lanes_test_lanes_SOURCES = tests/lanes/probes.c
tests_lanes_test_lanes_CPPFLAGS = $(AM_CPPFLAGS) -Itests/lanes
$(tests_lanes_test_lanes_OBJECTS): | tests/lanes/probes.h
endif
