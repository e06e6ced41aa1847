# The Python module's tests. Those that need NumPy, PyTorch or another library are skipped without it.

PYTHON_TESTS = \
  tests/python/test_axes.py \
  tests/python/test_calls.py \
  tests/python/test_compile.py \
  tests/python/test_dims.py \
  tests/python/test_exchange.py \
  tests/python/test_library.py \
  tests/python/test_numpy.py \
  tests/python/test_numpy_moving.py \
  tests/python/test_numpy_repeats.py \
  tests/python/test_numpy_rules.py \
  tests/python/test_robustness.py \
  tests/python/test_stubs.py \
  tests/python/test_tensor.py \
  tests/python/test_threads.py \
  tests/python/test_torch.py
EXTRA_DIST += $(PYTHON_TESTS) tests/python/support.py tests/python/probe.lua \
  tests/python/numpy_calls.py tests/python/typed_use.py

TEST_EXTENSIONS += .py
PY_LOG_COMPILER = env PYTHONPATH='$(abs_top_builddir)/python' $(PYTHON) -B -X dev
AM_TESTS_ENVIRONMENT += export PYTHON='$(PYTHON)';

if HAVE_PYTHON
TESTS += $(PYTHON_TESTS)

if HAVE_GENERATOR
LOCAL_MODULES += tests/python/probe

check_LTLIBRARIES += tests/python/probe.la
tests_python_probe_la_SOURCES = tests/python/kernels.c
nodist_tests_python_probe_la_SOURCES = tests/python/probe.c
tests_python_probe_la_CPPFLAGS = $(PUBLIC_CPPFLAGS) -Itests/python -D_DEFAULT_SOURCE -DVF_BASELINE_ONLY
# Libtool makes a shared object only of what has a place to be installed in.
tests_python_probe_la_LDFLAGS = -module -avoid-version -shared -rpath /nowhere
tests_python_probe_la_LIBADD = $(LDADD)
$(tests_python_probe_la_OBJECTS): | tests/python/probe.h
AM_TESTS_ENVIRONMENT += export PROBE_LIBRARY='$(abs_top_builddir)/tests/python/.libs/probe.so';

check_LTLIBRARIES += tests/python/shaped.la
tests_python_shaped_la_SOURCES =
tests_python_shaped_la_LDFLAGS = $(tests_python_probe_la_LDFLAGS)
tests_python_shaped_la_LIBADD = tests/axes/libshaped.la libviewfold.la
AM_TESTS_ENVIRONMENT += export SHAPED_LIBRARY='$(abs_top_builddir)/tests/python/.libs/shaped.so';
endif
endif
