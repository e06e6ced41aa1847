EXTRA_DIST += tests/lanes/probes.lua

if HAVE_GENERATOR
PROBE_OUTPUTS = tests/lanes/probes.c tests/lanes/probes.h tests/lanes/probes_kernels.h
GENERATE_PROBES = bin/viewfold generate $(srcdir)/tests/lanes/probes.lua -o tests/lanes

check_PROGRAMS += tests/lanes/test_lanes
TESTS += tests/lanes/test_lanes
THREAD_TESTS += tests/lanes/test_lanes
tests_lanes_test_lanes_SOURCES = tests/lanes/kernels.c tests/lanes/test_lanes.c
nodist_tests_lanes_test_lanes_SOURCES = $(PROBE_OUTPUTS)
tests_lanes_test_lanes_CPPFLAGS = $(AM_CPPFLAGS) -Itests/lanes
$(tests_lanes_test_lanes_OBJECTS): $(PROBE_OUTPUTS)
CLEANFILES += $(PROBE_OUTPUTS) tests/lanes/probes.stamp

tests/lanes/probes.stamp: tests/lanes/probes.lua $(GENERATOR_FILES) | bin/viewfold
	$(AM_V_GEN)$(GENERATE_PROBES) --stamp $@
$(PROBE_OUTPUTS): tests/lanes/probes.stamp
	@test -f $@ || $(GENERATE_PROBES)
endif
