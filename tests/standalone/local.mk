# Modules that stand alone. Each program here links two of them, beside the library.

EXTRA_DIST += \
  tests/standalone/alone.sh \
  tests/standalone/fused.lua \
  tests/standalone/on_an_array.c \
  tests/standalone/on_an_array.sh \
  tests/standalone/runtime/layers.lua \
  tests/standalone/scales.lua \
  tests/standalone/scales_main.c \
  tests/standalone/templates/thunks/NAME_thunks.h.m4 \
  tests/standalone/twin.lua \
  tests/standalone/wasm.sh

if HAVE_GENERATOR
TESTS += tests/standalone/alone.sh tests/standalone/on_an_array.sh tests/standalone/wasm.sh

STANDALONE_MODULES += tests/standalone/twin
CLEANFILES += tests/standalone/twin_thunks.h
tests/standalone/twin.stamp: GENERATE_FLAGS += --target thunks -T $(srcdir)/tests/standalone/templates
tests/standalone/twin.stamp: tests/standalone/templates/thunks/NAME_thunks.h.m4

# A small runtime with a tensor and threads of its own, which its module reaches through an adapter.
STANDALONE_MODULES += tests/standalone/runtime/layers
RUNTIME_CPPFLAGS = -Itests/standalone/runtime -I$(srcdir)/tests/standalone/runtime
check_LTLIBRARIES += tests/standalone/libruntime.la
tests_standalone_libruntime_la_SOURCES = \
  tests/standalone/runtime/adapter.h \
  tests/standalone/runtime/graph.c tests/standalone/runtime/graph.h \
  tests/standalone/runtime/tensor.h
nodist_tests_standalone_libruntime_la_SOURCES = tests/standalone/runtime/layers.c
tests_standalone_libruntime_la_CPPFLAGS = $(RUNTIME_CPPFLAGS)
tests_standalone_libruntime_la_LDFLAGS =
$(tests_standalone_libruntime_la_OBJECTS): | tests/standalone/runtime/layers.h

TWIN_CPPFLAGS = $(AM_CPPFLAGS) -Itests/standalone $(RUNTIME_CPPFLAGS)
TWIN_LDADD = tests/standalone/libtwin.la tests/standalone/libruntime.la $(LDADD)

check_LTLIBRARIES += tests/standalone/libtwin.la
tests_standalone_libtwin_la_SOURCES = tests/standalone/twin_by_hand.c
nodist_tests_standalone_libtwin_la_SOURCES = tests/standalone/twin.c
tests_standalone_libtwin_la_CPPFLAGS = -Itests/standalone
tests_standalone_libtwin_la_LDFLAGS =

TWIN_TESTS = tests/standalone/test_calls tests/standalone/test_same_bits tests/standalone/test_stack
check_PROGRAMS += $(TWIN_TESTS)
TESTS += $(TWIN_TESTS)
THREAD_TESTS += tests/standalone/test_calls
tests_standalone_test_calls_CPPFLAGS = $(TWIN_CPPFLAGS)
tests_standalone_test_calls_LDADD = $(TWIN_LDADD)
tests_standalone_test_same_bits_CPPFLAGS = $(TWIN_CPPFLAGS)
tests_standalone_test_same_bits_LDADD = $(TWIN_LDADD)
tests_standalone_test_stack_CPPFLAGS = $(TWIN_CPPFLAGS)
tests_standalone_test_stack_LDADD = $(TWIN_LDADD)

$(tests_standalone_libtwin_la_OBJECTS) $(tests_standalone_test_calls_OBJECTS) \
  $(tests_standalone_test_same_bits_OBJECTS) $(tests_standalone_test_stack_OBJECTS): \
  | tests/standalone/twin.h tests/standalone/runtime/layers.h
endif
