# The Python package. Its C part uses the library as any program does, through the public headers.
# It reads the engine's only for the shape rules, the backward ops and prepared calls.

STOCK_STUBS = \
  generated/python/_stock.pyi \
  generated/python/_stock_numpy.pyi \
  generated/python/_stock_torch.pyi
PACKAGE_FILES = $(STOCK_STUBS) \
  src/python/viewfold/__init__.py \
  src/python/viewfold/__init__.pyi \
  src/python/viewfold/_cache.py \
  src/python/viewfold/_compile.py \
  src/python/viewfold/_errors.py \
  src/python/viewfold/_functions.py \
  src/python/viewfold/_native.pyi \
  src/python/viewfold/_protocols.py \
  src/python/viewfold/_source.py \
  src/python/viewfold/_stock_numpy.py \
  src/python/viewfold/_tools.py \
  src/python/viewfold/_torch_autocast.py \
  src/python/viewfold/_torch_batches.py \
  src/python/viewfold/_torch_meta.py \
  src/python/viewfold/_torch_ops.py \
  src/python/viewfold/_torch_shapes.py \
  src/python/viewfold/_types.pyi \
  src/python/viewfold/numpy.py \
  src/python/viewfold/numpy.pyi \
  src/python/viewfold/py.typed \
  src/python/viewfold/torch.py \
  src/python/viewfold/torch.pyi
NUMPY_FILES = \
  src/python/viewfold/_numpy/__init__.py \
  src/python/viewfold/_numpy/arguments.py \
  src/python/viewfold/_numpy/matrices.py \
  src/python/viewfold/_numpy/moments.py \
  src/python/viewfold/_numpy/moving.py \
  src/python/viewfold/_numpy/ordering.py \
  src/python/viewfold/_numpy/pointwise.py \
  src/python/viewfold/_numpy/quantiles.py \
  src/python/viewfold/_numpy/reductions.py \
  src/python/viewfold/_numpy/shapes.py \
  src/python/viewfold/_numpy/shortcuts.py
EXTRA_DIST += $(PACKAGE_FILES) $(NUMPY_FILES)

if HAVE_GENERATOR
GENERATE_STUBS = bin/viewfold generate $(STOCK_DESCRIPTIONS:%=$(srcdir)/%) \
  -o $(srcdir)/generated/python --name _stock --target pyi
BUILT_SOURCES += gen/stubs.stamp
CLEANFILES += gen/stubs.stamp
gen/stubs.stamp: $(STOCK_DESCRIPTIONS) $(GENERATOR_FILES) | bin/viewfold
	$(AM_V_GEN)$(GENERATE_STUBS) --stamp $@
endif

pkgpyexecdir = $(pyexecdir)/viewfold
numpyexecdir = $(pkgpyexecdir)/_numpy

if HAVE_PYTHON
pkgpyexec_DATA = $(PACKAGE_FILES)
numpyexec_DATA = $(NUMPY_FILES)
pkgpyexec_LTLIBRARIES = python/_native.la
python__native_la_SOURCES = \
  src/python/binding.h \
  src/python/buffer_export.c \
  src/python/buffer_import.c \
  src/python/call.c \
  src/python/call.h \
  src/python/closures.c \
  src/python/constructors.c \
  src/python/dim.c \
  src/python/dim_list.c \
  src/python/dim_ops.c \
  src/python/dims.h \
  src/python/errors.c \
  src/python/errors.h \
  src/python/exchange.h \
  src/python/files.c \
  src/python/from_python.c \
  src/python/from_python.h \
  src/python/functions.c \
  src/python/gil.c \
  src/python/gil.h \
  src/python/index.c \
  src/python/join.c \
  src/python/match.c \
  src/python/match.h \
  src/python/module.c \
  src/python/module.h \
  src/python/names.c \
  src/python/nested.c \
  src/python/numbers.c \
  src/python/numpy.c \
  src/python/numpy.h \
  src/python/operators.c \
  src/python/repeat.c \
  src/python/repeat.h \
  src/python/scope.c \
  src/python/scope.h \
  src/python/shortcut.c \
  src/python/table.c \
  src/python/tensor.c \
  src/python/tensor.h \
  src/python/to_python.c \
  src/python/to_python.h \
  src/python/variables.c
if HAVE_DLPACK
python__native_la_SOURCES += src/python/dlpack.c
else
python__native_la_SOURCES += src/python/dlpack_absent.c
endif
python__native_la_CPPFLAGS = $(PUBLIC_CPPFLAGS) -I$(srcdir)/src $(PYTHON_CFLAGS)
python__native_la_CFLAGS = $(LIBRARY_CFLAGS)
# The relative path finds the library after the prefix is moved.
python__native_la_LDFLAGS = -module -avoid-version -shared -shrext .abi3.so \
  -Wl,-rpath,'$$ORIGIN/../$(PYTHON_TO_LIB)'
python__native_la_LIBADD = libviewfold.la $(PYTHON_LIBS)

# compile() reads where the command is, and then where the headers are, one folder to a line. They
# are relative to the package, so that the prefix can be moved.
nodist_pkgpyexec_DATA = python/_folders.txt
CLEANFILES += python/_folders.txt python/viewfold/_folders.txt
python/_folders.txt: Makefile
	$(AM_V_GEN)$(MKDIR_P) python && printf '../%s\n' '$(PYTHON_TO_BIN)' '$(PYTHON_TO_INCLUDE)' >$@

# Links that make the package whole in the build tree, for PYTHONPATH=build/python.
PACKAGE_LINKS = $(addprefix python/viewfold/,_native.abi3.so $(notdir $(PACKAGE_FILES))) \
  $(NUMPY_FILES:src/%=%)
noinst_DATA = python/package.stamp
CLEANFILES += python/package.stamp $(PACKAGE_LINKS) python/viewfold/__pycache__/* \
  python/viewfold/_numpy/__pycache__/*
python/package.stamp: Makefile | python/_native.la
	$(AM_V_GEN)rm -rf python/viewfold && $(MKDIR_P) python/viewfold/_numpy \
	  && $(LN_S) ../.libs/_native.abi3.so $(PACKAGE_FILES:%='$(abs_srcdir)/%') python/viewfold \
	  && $(LN_S) $(NUMPY_FILES:%='$(abs_srcdir)/%') python/viewfold/_numpy \
	  && printf '%s\n' '$(abs_builddir)/bin' '$(abs_srcdir)/src/include' '$(abs_srcdir)/generated' \
	    >python/viewfold/_folders.txt \
	  && touch $@

# Installing relinks the module against the installed library, which must be there by then. Named
# through a variable, the target gains a prerequisite and keeps Automake's recipe.
install_python_module = install-pkgpyexecLTLIBRARIES
$(install_python_module): install-libLTLIBRARIES
endif
