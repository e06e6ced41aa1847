# What "./bootstrap demo" runs.

EXTRA_DIST += examples/demo/demo.lua tests/demo.sh

if HAVE_GENERATOR
DEMO_OUTPUTS = examples/demo/demo.c examples/demo/demo.h examples/demo/demo_kernels.h
GENERATE_DEMO = bin/viewfold generate $(srcdir)/examples/demo/demo.lua -o examples/demo

check_PROGRAMS += examples/demo/demo
TESTS += tests/demo.sh
examples_demo_demo_SOURCES = examples/demo/kernels.c examples/demo/main.c
nodist_examples_demo_demo_SOURCES = $(DEMO_OUTPUTS)
examples_demo_demo_CPPFLAGS = $(PUBLIC_CPPFLAGS) -Iexamples/demo
examples_demo_demo_LDADD = libviewfold.la
$(examples_demo_demo_OBJECTS): $(DEMO_OUTPUTS)
CLEANFILES += $(DEMO_OUTPUTS) examples/demo/demo.stamp

examples/demo/demo.stamp: examples/demo/demo.lua $(GENERATOR_FILES) | bin/viewfold
	$(AM_V_GEN)$(GENERATE_DEMO) --stamp $@
$(DEMO_OUTPUTS): examples/demo/demo.stamp
	@test -f $@ || $(GENERATE_DEMO)
endif
