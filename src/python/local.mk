# The Python module. It uses the library as any program does, through the public headers.

if HAVE_PYTHON
pyexec_LTLIBRARIES = python/viewfold.la
python_viewfold_la_SOURCES = \
  src/python/binding.h \
  src/python/buffer.c \
  src/python/call.c \
  src/python/closures.c \
  src/python/convert.c \
  src/python/dim.c \
  src/python/dim_list.c \
  src/python/dim_ops.c \
  src/python/errors.c \
  src/python/functions.c \
  src/python/gil.c \
  src/python/index.c \
  src/python/library.c \
  src/python/match.c \
  src/python/module.c \
  src/python/names.c \
  src/python/nested.c \
  src/python/operators.c \
  src/python/scope.c \
  src/python/signature.c \
  src/python/targets.c \
  src/python/tensor.c
if HAVE_DLPACK
python_viewfold_la_SOURCES += src/python/dlpack.c
else
python_viewfold_la_SOURCES += src/python/dlpack_absent.c
endif
python_viewfold_la_CPPFLAGS = $(PUBLIC_CPPFLAGS) -I$(srcdir)/src $(PYTHON_CFLAGS)
python_viewfold_la_CFLAGS = $(LIBRARY_CFLAGS)
# The relative path finds the library after the prefix is moved.
python_viewfold_la_LDFLAGS = -module -avoid-version -shared -shrext .abi3.so \
  -Wl,-rpath,'$$ORIGIN/$(PYTHON_TO_LIB)'
python_viewfold_la_LIBADD = libviewfold.la $(PYTHON_LIBS)

# Libtool hides the module in .libs. With this link, PYTHONPATH=build/python finds it.
noinst_SCRIPTS = python/viewfold.abi3.so
CLEANFILES += python/viewfold.abi3.so
python/viewfold.abi3.so: | python/viewfold.la
	$(AM_V_GEN)rm -f $@ && $(LN_S) .libs/viewfold.abi3.so $@

# Installing relinks the module against the installed library, which must be there by then. Named
# through a variable, the target gains a prerequisite and keeps Automake's recipe.
install_python_module = install-pyexecLTLIBRARIES
$(install_python_module): install-libLTLIBRARIES
endif
