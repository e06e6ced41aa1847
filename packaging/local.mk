# What other builds use, beside the library and its headers.

aclocaldir = $(datadir)/aclocal

pkgconfig_DATA = packaging/viewfold.pc
cmake_DATA = packaging/viewfold-config.cmake packaging/viewfold-config-version.cmake
dist_cmake_DATA = packaging/viewfold-extension.cmake packaging/viewfold-module.cmake
dist_pkgdata_DATA = packaging/viewfold.mk
# The macro is among the templates because "viewfold new" gives each project a copy.
dist_aclocal_DATA = templates/commands/new/autotools/m4/viewfold.m4

INSTALLED_GENERATOR = $(GENERATOR_FILES) $(PROJECT_TEMPLATES) $(STOCK_DESCRIPTIONS) gen/words.meta.lua
EXTRA_DIST += $(INSTALLED_GENERATOR)

if INSTALL_GENERATOR
bin_SCRIPTS = packaging/viewfold
dist_man_MANS = packaging/viewfold.1
nobase_pkgdata_DATA = $(INSTALLED_GENERATOR) $(JOINED_SOURCES)
CLEANFILES += packaging/viewfold

# The generator reads whole folders, so another release's files must not stay in them. Naming the
# target through a variable keeps Automake from leaving out its own rule.
GENERATOR_INSTALL = install-nobase_pkgdataDATA
PHONY_TARGETS += remove-installed-generator
$(GENERATOR_INSTALL): remove-installed-generator
remove-installed-generator:
	@installed="$(DESTDIR)$(pkgdatadir)"; \
	if test -e "$$installed/configure.ac"; then \
	  echo "$$installed is a source tree, so install to another prefix." >&2; exit 1; \
	elif test -n "$(pkgdatadir)" && test -f "$$installed/gen/main.lua"; then \
	  rm -rf "$$installed/gen" "$$installed/src" "$$installed/templates"; \
	fi

packaging/viewfold: bin/viewfold Makefile
	$(AM_V_GEN)sed "s|^generator=.*|generator='$(BIN_TO_DATA)/viewfold/gen'|" bin/viewfold >$@.tmp \
	  && chmod +x $@.tmp && mv $@.tmp $@
endif

PROJECT_TEMPLATES = \
  templates/commands/new/autotools/.gitignore.in \
  templates/commands/new/autotools/Makefile.am.in \
  templates/commands/new/autotools/README.md.in \
  templates/commands/new/autotools/configure.ac.in \
  templates/commands/new/autotools/m4/viewfold.m4 \
  templates/commands/new/cmake/.gitignore.in \
  templates/commands/new/cmake/CMakeLists.txt.in \
  templates/commands/new/cmake/README.md.in \
  templates/commands/new/committed/autotools/.gitignore.in \
  templates/commands/new/committed/autotools/Makefile.am.in \
  templates/commands/new/committed/autotools/README.md.in \
  templates/commands/new/committed/autotools/configure.ac.in \
  templates/commands/new/committed/cmake/.gitignore.in \
  templates/commands/new/committed/cmake/CMakeLists.txt.in \
  templates/commands/new/committed/cmake/README.md.in \
  templates/commands/new/committed/meson/.gitignore.in \
  templates/commands/new/committed/meson/README.md.in \
  templates/commands/new/committed/meson/meson.build.in \
  templates/commands/new/common/NAME.lua.in \
  templates/commands/new/common/kernels.c.in \
  templates/commands/new/common/test.c.in \
  templates/commands/new/meson/.gitignore.in \
  templates/commands/new/meson/README.md.in \
  templates/commands/new/meson/meson.build.in \
  templates/commands/new/plain/NAME.lua.in \
  templates/commands/new/plain/test.c.in \
  templates/commands/new/python/.gitignore.in \
  templates/commands/new/python/CMakeLists.txt.in \
  templates/commands/new/python/README.md.in \
  templates/commands/new/python/pyproject.toml.in \
  templates/commands/new/python/src/NAME/__init__.py.in \
  templates/commands/new/python/src/NAME/numpy.py.in \
  templates/commands/new/python/src/NAME/py.typed.in \
  templates/commands/new/python/src/NAME/torch.py.in \
  templates/commands/new/standalone/NAME.lua.in \
  templates/commands/new/standalone/test.c.in

# The manual is whatever docs/ holds, so it needs no list.
MANUAL = $$(cd $(srcdir)/docs && find . -type f ! -name '.*')

install-data-local:
	for page in $(MANUAL); do \
	  $(MKDIR_P) "$(DESTDIR)$(docdir)/$${page%/*}" \
	    && $(INSTALL_DATA) $(srcdir)/docs/$$page "$(DESTDIR)$(docdir)/$$page" || exit; \
	done

uninstall-local:
	for page in $(MANUAL); do rm -f "$(DESTDIR)$(docdir)/$$page"; done
