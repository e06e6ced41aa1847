# Names, first-class dims and indexing.

LABEL_TESTS = \
  tests/labels/test_dims \
  tests/labels/test_every_op \
  tests/labels/test_gradients \
  tests/labels/test_index \
  tests/labels/test_names \
  tests/labels/test_no_memory

check_PROGRAMS += $(LABEL_TESTS)
TESTS += $(LABEL_TESTS)
tests_support_libsupport_la_SOURCES += tests/labels/kept.c tests/labels/kept.h

EXTRA_DIST += examples/fused.lua
if HAVE_GENERATOR
LOCAL_MODULES += examples/fused
check_PROGRAMS += examples/attention
TESTS += examples/attention
nodist_examples_attention_SOURCES = examples/fused.c
examples_attention_SOURCES = examples/attention.c
examples_attention_CPPFLAGS = $(AM_CPPFLAGS) -Iexamples -DVF_BASELINE_ONLY
examples_attention_LDADD = libviewfold.la
$(examples_attention_OBJECTS): | examples/fused.h
endif

check_PROGRAMS += tests/labels/test_cxx
TESTS += tests/labels/test_cxx
tests_labels_test_cxx_SOURCES = tests/labels/test_cxx.cpp
tests_labels_test_cxx_CXXFLAGS = -std=c++17 -Wpedantic
tests_labels_test_cxx_LDADD = libviewfold.la
