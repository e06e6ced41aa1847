# examples/llama, on a model that the test makes up.

if HAVE_GENERATOR
check_PROGRAMS += tests/llama/test_llama
TESTS += tests/llama/test_llama
THREAD_TESTS += tests/llama/test_llama
tests_llama_test_llama_SOURCES = tests/llama/reference.c tests/llama/reference.h tests/llama/test_llama.c
tests_llama_test_llama_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/examples/llama
tests_llama_test_llama_CFLAGS = $(OPENMP_CFLAGS)
tests_llama_test_llama_LDADD = examples/llama/libllama.la $(CMOCKA_LIBS)
EXTRA_tests_llama_test_llama_DEPENDENCIES = examples/llama/llama$(EXEEXT)
endif
