check_PROGRAMS += examples/backend/backend
TESTS += tests/backends/example.sh
EXTRA_DIST += tests/backends/example.sh
examples_backend_backend_SOURCES = \
  examples/backend/dense.c examples/backend/dense.h examples/backend/main.c
examples_backend_backend_CPPFLAGS = $(PUBLIC_CPPFLAGS)
examples_backend_backend_LDADD = libviewfold.la
