# An inference runtime that embeds viewfold, and its test.

EXTRA_DIST += examples/embed/layers.lua

if HAVE_GENERATOR
LOCAL_MODULES += examples/embed/layers

check_LTLIBRARIES += examples/embed/libruntime.la
examples_embed_libruntime_la_SOURCES = \
  examples/embed/arena.c examples/embed/arena.h \
  examples/embed/layer_norm.h \
  examples/embed/pool.c examples/embed/pool.h \
  examples/embed/runtime.c examples/embed/runtime.h
nodist_examples_embed_libruntime_la_SOURCES = examples/embed/layers.c
examples_embed_libruntime_la_CPPFLAGS = $(PUBLIC_CPPFLAGS) -Iexamples/embed -I$(srcdir)/examples/embed
examples_embed_libruntime_la_LDFLAGS =
$(examples_embed_libruntime_la_OBJECTS): | examples/embed/layers.h

check_PROGRAMS += examples/embed/classify tests/downstream/test_embed
TESTS += examples/embed/classify tests/downstream/test_embed
THREAD_TESTS += tests/downstream/test_embed
examples_embed_classify_SOURCES = examples/embed/main.c
examples_embed_classify_LDADD = examples/embed/libruntime.la libviewfold.la
tests_downstream_test_embed_SOURCES = \
  tests/downstream/heap_calls.c tests/downstream/heap_calls.h tests/downstream/test_embed.c
tests_downstream_test_embed_LDADD = examples/embed/libruntime.la $(LDADD)
endif
