# Wheels: the back end that builds ours, and what viewfold_add_extension puts into a user's.

BUNDLE_FILES = \
  packaging/python/bundle/__init__.py \
  packaging/python/bundle/numpy.py \
  packaging/python/bundle/torch.py
EXTRA_DIST += $(BUNDLE_FILES) pyproject.toml packaging/python/backend.py packaging/python/command.py

bundleexecdir = $(pkgpyexecdir)/_bundle

if HAVE_PYTHON
# The objects of the library and of the extension once more, in two archives, from which a linker
# takes only what it needs. The views go with the runtime, which is written in terms of them.
VIEW_OBJECTS = $(filter src/ops/views/% generated/%-views.lo,$(libviewfold_la_OBJECTS))
STOCK_OBJECTS = \
  $(filter-out $(VIEW_OBJECTS),$(filter src/ops/% generated/%,$(libviewfold_la_OBJECTS))) \
  $(STOCK_KERNELS)
RUNTIME_OBJECTS = \
  $(filter-out $(STOCK_OBJECTS),$(libviewfold_la_OBJECTS)) $(python__native_la_OBJECTS)

noinst_LTLIBRARIES = python/libruntime.la python/libstock.la
python_libruntime_la_SOURCES = packaging/python/without_stock.c
python_libruntime_la_CPPFLAGS = $(libviewfold_la_CPPFLAGS)
python_libruntime_la_CFLAGS = $(LIBRARY_CFLAGS)
python_libruntime_la_LIBADD = $(RUNTIME_OBJECTS)
python_libruntime_la_DEPENDENCIES = $(RUNTIME_OBJECTS)
python_libstock_la_SOURCES =
python_libstock_la_LIBADD = $(STOCK_OBJECTS)
python_libstock_la_DEPENDENCIES = $(STOCK_OBJECTS)

BUNDLE_ARCHIVES = python/libruntime.a python/libstock.a
bundleexec_DATA = $(BUNDLE_FILES) $(BUNDLE_ARCHIVES)
CLEANFILES += $(BUNDLE_ARCHIVES)

$(BUNDLE_ARCHIVES): %.a: %.la
	$(AM_V_GEN)cp $(@D)/.libs/$(@F) $@.new && $(STRIP) -S $@.new && mv $@.new $@
endif
