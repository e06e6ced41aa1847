# One make for the whole tree. Each folder adds to these lists in its own local.mk.

ACLOCAL_AMFLAGS = -I m4

# What a program that uses the library needs. The library's own sources also see src/.
PUBLIC_CPPFLAGS = -I$(srcdir)/src/include -I$(srcdir)/generated
AM_CPPFLAGS = $(PUBLIC_CPPFLAGS)

lib_LTLIBRARIES = libviewfold.la
libviewfold_la_SOURCES =
libviewfold_la_CPPFLAGS = $(PUBLIC_CPPFLAGS) -I$(srcdir)/src -I$(srcdir)/src/ops -D_DEFAULT_SOURCE
libviewfold_la_CFLAGS = $(LIBRARY_CFLAGS) $(OPENMP_CFLAGS)
libviewfold_la_LDFLAGS = $(LIBRARY_LDFLAGS) -no-undefined -version-info 2:0:0

pkginclude_HEADERS =
check_PROGRAMS =
EXTRA_PROGRAMS =
TESTS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = README.md CHANGELOG.md docs bootstrap tools/fit_polynomials.py
PHONY_TARGETS =

include gen/local.mk
include gen/modules.mk
include src/local.mk
include packaging/local.mk
include packaging/python/local.mk
include packaging/spaces.mk
include tests/local.mk
include bench/local.mk
include examples/demo/local.mk
include examples/backend/local.mk
include examples/own_tensor/local.mk
include examples/llama/local.mk

.PHONY: $(PHONY_TARGETS)
