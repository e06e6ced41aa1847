# What "./bootstrap demo" runs.

EXTRA_DIST += examples/demo/demo.lua tests/demo.sh

if HAVE_GENERATOR
LOCAL_MODULES += examples/demo/demo

check_PROGRAMS += examples/demo/demo
TESTS += tests/demo.sh
examples_demo_demo_SOURCES = examples/demo/main.c
nodist_examples_demo_demo_SOURCES = examples/demo/demo.c
examples_demo_demo_CPPFLAGS = $(PUBLIC_CPPFLAGS) -Iexamples/demo -DVF_BASELINE_ONLY
examples_demo_demo_LDADD = libviewfold.la
$(examples_demo_demo_OBJECTS): | examples/demo/demo.h
endif
