# "make bench". docs/performance.md says what each program shows.

BENCHMARKS = bench/bandwidth bench/footprint bench/threads
EXTRA_PROGRAMS += bench/bandwidth bench/calls bench/footprint bench/threads
EXTRA_DIST += bench/against_peers.sh bench/chart.py bench/outside_ops.lua bench/peers.py
EXTRA_DIST += bench/generator.sh bench/small_calls.py bench/timing.py bench/corners.py
EXTRA_DIST += bench/cuda.cu bench/cuda.lua
EXTRA_DIST += bench/imported.py bench/plain_ops.lua bench/standalone_ops.lua
EXTRA_DIST += bench/formulas.lua bench/formulas.py bench/axes.lua bench/growth.py
CLEANFILES += bench/axes.so
CLEANFILES += bench/formulas.c bench/formulas.h bench/formulas_kernels.h bench/formulas.so
CLEANFILES += $(BENCHMARKS) bench/calls bench/calls_with_torch bench/speed.svg
BENCH_CPPFLAGS = $(PUBLIC_CPPFLAGS) -I$(srcdir)/bench -Ibench -D_DEFAULT_SOURCE

bench_bandwidth_SOURCES = bench/bandwidth.c bench/harness.h bench/plain_read.h
bench_bandwidth_CPPFLAGS = $(BENCH_CPPFLAGS)
bench_bandwidth_CFLAGS = $(OPENMP_CFLAGS)
bench_bandwidth_LDADD = libviewfold.la

bench_calls_SOURCES = bench/calls.cc
bench_calls_CXXFLAGS = -std=c++17
bench_calls_LDADD = libviewfold.la

bench_footprint_LDADD = libviewfold.la

bench_threads_CFLAGS = $(OPENMP_CFLAGS)
bench_threads_LDADD = libviewfold.la

if HAVE_GENERATOR
if HAVE_SLEEF
BENCHMARKS += bench/vector_math
EXTRA_PROGRAMS += bench/vector_math
nodist_bench_vector_math_SOURCES = tests/ops/pointwise/layer.c
bench_vector_math_SOURCES = bench/vector_math.c
bench_vector_math_CPPFLAGS = $(BENCH_CPPFLAGS) -I. -I$(srcdir)/tests/ops/pointwise
bench_vector_math_LDADD = libviewfold.la $(SLEEF_LIBS)
$(bench_vector_math_OBJECTS): | tests/ops/pointwise/layer.h
endif

STANDALONE_MODULES += bench/standalone_ops
BENCHMARKS += bench/standalone
EXTRA_PROGRAMS += bench/standalone
bench_standalone_SOURCES = bench/standalone.c
nodist_bench_standalone_SOURCES = bench/standalone_ops.c
bench_standalone_CPPFLAGS = $(BENCH_CPPFLAGS)
bench_standalone_LDADD = libviewfold.la
$(bench_standalone_OBJECTS): | bench/standalone_ops.h
bench/standalone-standalone.$(OBJEXT): private override CFLAGS += -O3 -march=native -ffast-math

PLAIN_MODULES += bench/plain_ops
BENCHMARKS += bench/plain
EXTRA_PROGRAMS += bench/plain
bench_plain_SOURCES = bench/plain.c
nodist_bench_plain_SOURCES = bench/plain_ops.c
bench_plain_CPPFLAGS = $(BENCH_CPPFLAGS)
bench_plain_LDADD = libviewfold.la
$(bench_plain_OBJECTS): | bench/plain_ops.h
bench/plain-plain.$(OBJEXT): private override CFLAGS += -O3 -march=native -ffast-math

LOCAL_MODULES += bench/outside_ops
BENCHMARKS += bench/outside
EXTRA_PROGRAMS += bench/outside
bench_outside_SOURCES = bench/outside.c
nodist_bench_outside_SOURCES = bench/outside_ops.c
bench_outside_CPPFLAGS = $(BENCH_CPPFLAGS)
bench_outside_LDADD = libviewfold.la
$(bench_outside_OBJECTS): | bench/outside_ops.h

LOCAL_MODULES += bench/axes
BENCHMARKS += bench/costs
EXTRA_PROGRAMS += bench/costs
bench_costs_SOURCES = bench/costs.c
nodist_bench_costs_SOURCES = bench/axes.c
bench_costs_CPPFLAGS = $(BENCH_CPPFLAGS)
bench_costs_LDADD = libviewfold.la
$(bench_costs_OBJECTS): | bench/axes.h
endif

PHONY_TARGETS += bench
bench: all
	$(MAKE) $(AM_MAKEFLAGS) $(BENCHMARKS) bench/calls
	@for program in $(BENCHMARKS); do $$program || exit; done
	@CC='$(CC)' CXX='$(CXX)' PEERS='$(PEERS)' $(srcdir)/bench/against_peers.sh
