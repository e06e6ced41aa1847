# A Llama whose ops are formulas for the target plain. It links without the library.

EXTRA_DIST += examples/llama/ops.lua

if HAVE_GENERATOR
PLAIN_MODULES += examples/llama/ops

# All but the command, which tests/llama/ also calls directly.
check_LTLIBRARIES += examples/llama/libllama.la
examples_llama_libllama_la_SOURCES = \
  examples/llama/file.c examples/llama/file.h \
  examples/llama/matrix.c examples/llama/matrix.h \
  examples/llama/model.c examples/llama/model.h \
  examples/llama/support.c examples/llama/support.h \
  examples/llama/tokenizer.c examples/llama/tokenizer.h \
  examples/llama/transformer.c examples/llama/transformer.h
nodist_examples_llama_libllama_la_SOURCES = examples/llama/ops.c
examples_llama_libllama_la_CPPFLAGS = -Iexamples/llama -D_DEFAULT_SOURCE
examples_llama_libllama_la_CFLAGS = $(OPENMP_CFLAGS)
examples_llama_libllama_la_LDFLAGS =
$(examples_llama_libllama_la_OBJECTS): | examples/llama/ops.h

check_PROGRAMS += examples/llama/llama
examples_llama_llama_SOURCES = examples/llama/main.c examples/llama/options.c examples/llama/options.h
examples_llama_llama_CFLAGS = $(OPENMP_CFLAGS)
examples_llama_llama_LDADD = examples/llama/libllama.la
endif
