ENGINE_TESTS = \
  tests/engine/test_allocation_faults \
  tests/engine/test_extremes \
  tests/engine/test_out \
  tests/engine/test_threads
check_PROGRAMS += $(ENGINE_TESTS)
TESTS += $(ENGINE_TESTS)
THREAD_TESTS += tests/engine/test_threads

EXTRA_DIST += tests/engine/probes.lua

if HAVE_GENERATOR
LOCAL_MODULES += tests/engine/probes

check_PROGRAMS += tests/engine/test_lanes
TESTS += tests/engine/test_lanes
THREAD_TESTS += tests/engine/test_lanes
tests_engine_test_lanes_SOURCES = tests/engine/kernels.c tests/engine/test_lanes.c
nodist_tests_engine_test_lanes_SOURCES = tests/engine/probes.c
tests_engine_test_lanes_CPPFLAGS = $(AM_CPPFLAGS) -Itests/engine
$(tests_engine_test_lanes_OBJECTS): | tests/engine/probes.h
endif
