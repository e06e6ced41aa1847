# Libtool splits paths at spaces. So where the destination has one, Libtool links for a stand-in
# and installs into the build folder, and the libraries are copied from there.

SPACED := $(word 2,$(DESTDIR)$(libdir)$(pyexecdir))
LIBTOOL_DESTDIR := $(if $(SPACED),$(abs_builddir)/packaging/unspaced,$(DESTDIR))
LIBTOOL_LIBDIR := $(if $(word 2,$(libdir)),/nonexistent/lib,$(libdir))
LIBTOOL_PYEXECDIR := $(if $(word 2,$(pyexecdir)),/nonexistent/python,$(pyexecdir))

# Through a variable, so that Automake keeps its own recipes for these.
libtool_targets = libviewfold.la python/viewfold.la install-libLTLIBRARIES \
  install-pyexecLTLIBRARIES uninstall-libLTLIBRARIES uninstall-pyexecLTLIBRARIES
$(libtool_targets): private override DESTDIR = $(LIBTOOL_DESTDIR)
$(libtool_targets): private override libdir = $(LIBTOOL_LIBDIR)
$(libtool_targets): private override pyexecdir = $(LIBTOOL_PYEXECDIR)

# copy_libraries(FROM, TO). Libtool's own .la files would name the path that does not exist.
copy_libraries = $(MKDIR_P) "$(DESTDIR)$2" && \
  cp -Pf "$(LIBTOOL_DESTDIR)$1"/*viewfold.* "$(DESTDIR)$2" && rm -f "$(DESTDIR)$2"/*viewfold.la

install-exec-hook:
	$(if $(SPACED),$(call copy_libraries,$(LIBTOOL_LIBDIR),$(libdir)))
	$(if $(and $(SPACED),$(pyexec_LTLIBRARIES)),$(call copy_libraries,$(LIBTOOL_PYEXECDIR),$(pyexecdir)))

uninstall-hook:
	$(if $(SPACED),rm -f "$(DESTDIR)$(libdir)"/libviewfold.* "$(DESTDIR)$(pyexecdir)"/viewfold.abi3.so)

distclean-local:
	rm -rf packaging/unspaced
