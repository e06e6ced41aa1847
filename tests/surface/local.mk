# What users see: the headers, the exported symbols and the manual. Also the order of the layers.

SURFACE_CHECKS = \
  tests/surface/headers.sh \
  tests/surface/layers.sh \
  tests/surface/links.sh \
  tests/surface/manual.sh \
  tests/surface/symbols.sh
SURFACE_EXAMPLES = tests/surface/example tests/surface/example_cxx

check_PROGRAMS += $(SURFACE_EXAMPLES)
TESTS += $(SURFACE_EXAMPLES) $(SURFACE_CHECKS)
EXTRA_DIST += $(SURFACE_CHECKS) tests/surface/exported.sh tests/surface/symbols.txt
AM_TESTS_ENVIRONMENT += export NM='$(NM)' PUBLIC_HEADERS='$(pkginclude_HEADERS)';

tests_surface_example_CFLAGS = -std=c11 -Wpedantic
tests_surface_example_LDADD = libviewfold.la
tests_surface_example_cxx_SOURCES = tests/surface/example_cxx.cpp
tests_surface_example_cxx_CXXFLAGS = -std=c++17 -Wpedantic
tests_surface_example_cxx_LDADD = libviewfold.la

PHONY_TARGETS += update-symbols
update-symbols: libviewfold.la
	$(AM_V_GEN)NM='$(NM)' $(SHELL) $(srcdir)/tests/surface/exported.sh .libs/libviewfold.so \
	  >$(srcdir)/tests/surface/symbols.txt
