# Tests that use viewfold as another project does: installed, and away from this tree.

DOWNSTREAM_TESTS = \
  tests/downstream/autotools.sh \
  tests/downstream/cmake_make.sh \
  tests/downstream/cmake_ninja.sh \
  tests/downstream/install.sh \
  tests/downstream/manual.sh \
  tests/downstream/meson.sh \
  tests/downstream/new.sh \
  tests/downstream/plain.sh \
  tests/downstream/plain_c.sh \
  tests/downstream/readme.sh \
  tests/downstream/regenerate.sh \
  tests/downstream/release_1_0.sh \
  tests/downstream/release_1_1.sh \
  tests/downstream/scaffold.sh \
  tests/downstream/standalone.sh

EXTRA_DIST += $(DOWNSTREAM_TESTS) \
  tests/downstream/cmake.sh \
  tests/downstream/committed.sh \
  tests/downstream/common.sh \
  tests/downstream/from_release.sh \
  tests/downstream/installed.sh \
  tests/downstream/manual_kernels.c \
  tests/downstream/own_wheels.py \
  tests/downstream/project.sh \
  tests/downstream/release_1_0 \
  tests/downstream/release_1_1 \
  tests/downstream/skeletons.lua \
  tests/downstream/wheel.sh \
  tests/downstream/wheel_1_1

if HAVE_GENERATOR
TESTS += $(DOWNSTREAM_TESTS)
AM_TESTS_ENVIRONMENT += \
  export stage='$(abs_top_builddir)/$(STAGE)' configured_bindir='$(bindir)' \
    configured_libdir='$(libdir)' configured_datadir='$(datadir)' \
    configured_pkgconfigdir='$(pkgconfigdir)';

# The tree is installed once, and each test takes a copy. It goes by way of a temporary folder, in
# case the path of this one has a space. The Python module stays out: installing relinks it in
# place, under the feet of its own tests.
STAGE = tests/downstream/stage
$(DOWNSTREAM_TESTS:.sh=.log): stage-install

PHONY_TARGETS += stage-install clean-stage
stage-install: all-am clean-stage
	$(AM_V_GEN)folder=$$(mktemp -d) && $(MKDIR_P) tests/downstream \
	  && $(MAKE) $(AM_MAKEFLAGS) install-am DESTDIR="$$folder" pkgpyexec_LTLIBRARIES= >/dev/null \
	  && mv "$$folder" $(STAGE)

clean-local: clean-stage
clean-stage:
	$(AM_V_at)rm -rf $(STAGE)
endif
