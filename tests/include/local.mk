# What users see: the headers, the exported symbols and the manual. Also the order of the layers.

SURFACE_CHECKS = \
  tests/include/headers.sh \
  tests/include/layers.sh \
  tests/include/links.sh \
  tests/include/manual.sh \
  tests/include/symbols.sh
SURFACE_EXAMPLES = tests/include/example tests/include/example_cxx

check_PROGRAMS += $(SURFACE_EXAMPLES)
TESTS += $(SURFACE_EXAMPLES) $(SURFACE_CHECKS)
EXTRA_DIST += $(SURFACE_CHECKS) tests/include/exported.sh tests/include/symbols.txt
AM_TESTS_ENVIRONMENT += export NM='$(NM)' PUBLIC_HEADERS='$(pkginclude_HEADERS)';

tests_include_example_CFLAGS = -std=c11 -Wpedantic
tests_include_example_LDADD = libviewfold.la
tests_include_example_cxx_SOURCES = tests/include/example_cxx.cpp
tests_include_example_cxx_CXXFLAGS = -std=c++17 -Wpedantic
tests_include_example_cxx_LDADD = libviewfold.la

EXTRA_DIST += tests/include/counting.lua

if HAVE_GENERATOR
LOCAL_MODULES += tests/include/counting

check_PROGRAMS += tests/include/test_each_isa
TESTS += tests/include/test_each_isa
ISA_TESTS += tests/include/test_each_isa
tests_include_test_each_isa_SOURCES = tests/include/test_each_isa.c tests/include/count_above.h
nodist_tests_include_test_each_isa_SOURCES = tests/include/counting.c
tests_include_test_each_isa_CPPFLAGS = $(AM_CPPFLAGS) -Itests/include -I$(srcdir)/tests/include
$(tests_include_test_each_isa_OBJECTS): | tests/include/counting.h
endif

PHONY_TARGETS += update-symbols
update-symbols: libviewfold.la
	$(AM_V_GEN)NM='$(NM)' $(SHELL) $(srcdir)/tests/include/exported.sh .libs/libviewfold.so \
	  >$(srcdir)/tests/include/symbols.txt
