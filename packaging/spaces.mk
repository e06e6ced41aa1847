# Libtool splits paths at spaces. So where the destination has one, Libtool links for a stand-in
# and installs into the build folder, and the libraries are copied from there.

SPACED := $(word 2,$(DESTDIR)$(libdir)$(pyexecdir))
LIBTOOL_DESTDIR := $(if $(SPACED),$(abs_builddir)/packaging/unspaced,$(DESTDIR))
LIBTOOL_LIBDIR := $(if $(word 2,$(libdir)),/nonexistent/lib,$(libdir))
LIBTOOL_PYEXECDIR := $(if $(word 2,$(pyexecdir)),/nonexistent/python,$(pyexecdir))

# Through a variable, so that Automake keeps its own recipes for these.
libtool_targets = libviewfold.la python/_native.la install-libLTLIBRARIES \
  install-pkgpyexecLTLIBRARIES uninstall-libLTLIBRARIES uninstall-pkgpyexecLTLIBRARIES
$(libtool_targets): private override DESTDIR = $(LIBTOOL_DESTDIR)
$(libtool_targets): private override libdir = $(LIBTOOL_LIBDIR)
$(libtool_targets): private override pyexecdir = $(LIBTOOL_PYEXECDIR)

# copy_libraries(FROM, TO, STEM). Libtool's own .la files would name the path that does not exist.
copy_libraries = $(MKDIR_P) "$(DESTDIR)$2" && \
  cp -Pf "$(LIBTOOL_DESTDIR)$1"/$3.* "$(DESTDIR)$2" && rm -f "$(DESTDIR)$2"/$3.la

install-exec-hook:
	$(if $(SPACED),$(call copy_libraries,$(LIBTOOL_LIBDIR),$(libdir),libviewfold))
	$(if $(and $(SPACED),$(pkgpyexec_LTLIBRARIES)), \
	  $(call copy_libraries,$(LIBTOOL_PYEXECDIR)/viewfold,$(pkgpyexecdir),_native))

uninstall-hook:
	$(if $(SPACED),rm -f "$(DESTDIR)$(libdir)"/libviewfold.* "$(DESTDIR)$(pkgpyexecdir)"/_native.abi3.so)

distclean-local:
	rm -rf packaging/unspaced
