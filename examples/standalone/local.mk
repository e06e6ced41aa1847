# A small inference runtime whose ops are a module that stands alone. It links without the library.

EXTRA_DIST += examples/standalone/layers.lua

if HAVE_GENERATOR
STANDALONE_MODULES += examples/standalone/layers

check_LTLIBRARIES += examples/standalone/libruntime.la
examples_standalone_libruntime_la_SOURCES = \
  examples/standalone/adapter.h \
  examples/standalone/graph.c examples/standalone/graph.h \
  examples/standalone/tensor.h
nodist_examples_standalone_libruntime_la_SOURCES = examples/standalone/layers.c
examples_standalone_libruntime_la_CPPFLAGS = -Iexamples/standalone -I$(srcdir)/examples/standalone
examples_standalone_libruntime_la_LDFLAGS =
$(examples_standalone_libruntime_la_OBJECTS): | examples/standalone/layers.h

check_PROGRAMS += examples/standalone/infer
TESTS += examples/standalone/infer
examples_standalone_infer_SOURCES = examples/standalone/main.c
examples_standalone_infer_LDADD = examples/standalone/libruntime.la
endif
