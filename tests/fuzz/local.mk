# libFuzzer targets. "make fuzz" runs each with FUZZ_FLAGS, and "make fuzz-npy" and so on run one.
# They need a build by clang with -fsanitize=fuzzer-no-link: see docs/architecture.md.

FUZZERS = tests/fuzz/axes tests/fuzz/calls tests/fuzz/dlpack tests/fuzz/npy
FUZZ_FLAGS = -max_total_time=600
FUZZ_RUNS = $(FUZZERS:tests/fuzz/%=fuzz-%)
FUZZ_HARNESS = tests/fuzz/harness.c tests/fuzz/harness.h

EXTRA_PROGRAMS += $(FUZZERS)
CLEANFILES += $(FUZZERS)
EXTRA_DIST += tests/fuzz/npy.dict
tests_fuzz_axes_SOURCES = tests/fuzz/axes.c $(FUZZ_HARNESS)
tests_fuzz_calls_SOURCES = tests/fuzz/calls.c tests/fuzz/pool.c tests/fuzz/pool.h $(FUZZ_HARNESS)
tests_fuzz_dlpack_SOURCES = tests/fuzz/dlpack.c $(FUZZ_HARNESS)
tests_fuzz_npy_SOURCES = tests/fuzz/npy.c $(FUZZ_HARNESS)
tests_fuzz_dlpack_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/src
$(FUZZERS): private LDADD = -fsanitize=fuzzer libviewfold.la
tests_fuzz_calls_LDADD = $(SHAPED) $(LDADD)

# A run of "calls" reaches thousands of edges, and libFuzzer's entropic schedule would spend half of
# all the time on ranking them. Its bytes are choices, so values seen in comparisons are no help.
fuzz-calls: TARGET_FLAGS = -entropic=0 -use_cmp=0 -use_memmem=0

# A corpus grows from run to run. An input that fails is left beside it.
PHONY_TARGETS += fuzz $(FUZZ_RUNS)
fuzz: $(FUZZ_RUNS)
$(FUZZ_RUNS): fuzz-%: tests/fuzz/%
	@$(MKDIR_P) $<.corpus
	$< $<.corpus -artifact_prefix=$<. -timeout=60 -len_control=0 -max_len=400 \
	  $(addprefix -dict=,$(wildcard $(srcdir)/$<.dict)) $(TARGET_FLAGS) $(FUZZ_FLAGS)
