check_PROGRAMS += examples/backend/backend
TESTS += tests/backends/example.sh
EXTRA_DIST += tests/backends/example.sh
examples_backend_backend_SOURCES = \
  examples/backend/dense.c examples/backend/dense.h examples/backend/main.c
examples_backend_backend_CPPFLAGS = $(PUBLIC_CPPFLAGS)
examples_backend_backend_LDADD = libviewfold.la

# The tests use the lazy back end too.
check_LTLIBRARIES += examples/backend/lazy/liblazy.la
examples_backend_lazy_liblazy_la_SOURCES = \
  examples/backend/lazy/arithmetic.c examples/backend/lazy/arithmetic.h \
  examples/backend/lazy/lazy.c examples/backend/lazy/lazy.h examples/backend/lazy/lower.c \
  examples/backend/lazy/machine.c examples/backend/lazy/program.h
examples_backend_lazy_liblazy_la_CPPFLAGS = $(PUBLIC_CPPFLAGS)
examples_backend_lazy_liblazy_la_LDFLAGS =
EXTRA_DIST += examples/backend/lazy/network.lua tests/backends/training.sh

if HAVE_GENERATOR
LOCAL_MODULES += examples/backend/lazy/network
check_PROGRAMS += examples/backend/lazy/train
TESTS += tests/backends/training.sh
examples_backend_lazy_train_SOURCES = examples/backend/lazy/train.c
nodist_examples_backend_lazy_train_SOURCES = examples/backend/lazy/network.c
examples_backend_lazy_train_CPPFLAGS = $(PUBLIC_CPPFLAGS) -Iexamples/backend/lazy -DVF_BASELINE_ONLY
examples_backend_lazy_train_LDADD = examples/backend/lazy/liblazy.la libviewfold.la -lm
$(examples_backend_lazy_train_OBJECTS): | examples/backend/lazy/network.h
endif
