# An inference runtime that embeds viewfold, and its test.

EXTRA_DIST += examples/embed/layers.lua

if HAVE_GENERATOR
EMBED_OUTPUTS = examples/embed/layers.c examples/embed/layers.h examples/embed/layers_kernels.h

check_LTLIBRARIES += examples/embed/libruntime.la
examples_embed_libruntime_la_SOURCES = \
  examples/embed/arena.c examples/embed/arena.h \
  examples/embed/layer_norm.h \
  examples/embed/pool.c examples/embed/pool.h \
  examples/embed/runtime.c examples/embed/runtime.h
nodist_examples_embed_libruntime_la_SOURCES = $(EMBED_OUTPUTS)
examples_embed_libruntime_la_CPPFLAGS = $(PUBLIC_CPPFLAGS) -Iexamples/embed -I$(srcdir)/examples/embed
examples_embed_libruntime_la_LDFLAGS =
$(examples_embed_libruntime_la_OBJECTS): $(EMBED_OUTPUTS)
CLEANFILES += $(EMBED_OUTPUTS) examples/embed/layers.stamp

examples/embed/layers.stamp: examples/embed/layers.lua $(GENERATOR_FILES) | bin/viewfold
	$(AM_V_GEN)bin/viewfold generate $(srcdir)/examples/embed/layers.lua -o examples/embed --stamp $@
$(EMBED_OUTPUTS): examples/embed/layers.stamp ;
$(if $(filter-out $(wildcard $(EMBED_OUTPUTS)),$(EMBED_OUTPUTS)),examples/embed/layers.stamp): force-generate

check_PROGRAMS += examples/embed/classify tests/downstream/test_embed
TESTS += examples/embed/classify tests/downstream/test_embed
THREAD_TESTS += tests/downstream/test_embed
examples_embed_classify_SOURCES = examples/embed/main.c
examples_embed_classify_LDADD = examples/embed/libruntime.la libviewfold.la
tests_downstream_test_embed_SOURCES = \
  tests/downstream/heap_calls.c tests/downstream/heap_calls.h tests/downstream/test_embed.c
tests_downstream_test_embed_LDADD = examples/embed/libruntime.la $(LDADD)
endif
