# The target plain: views, closures, and wrappers on the user's own tensors.

EXTRA_DIST += \
  tests/plain/by_hand.lua \
  tests/plain/templates/plain/NAME_thunks.h.m4 \
  tests/plain/view_formulas.lua \
  tests/plain/view_reference.lua \
  tests/plain/wrapped.lua \
  tests/plain/wrappers.sh

if HAVE_GENERATOR
TESTS += tests/plain/wrappers.sh

LOCAL_MODULES += tests/plain/view_reference
PLAIN_MODULES += tests/plain/by_hand tests/plain/wrapped
VIEW_FORMULA_STAMPS = tests/plain/view_reference.stamp tests/plain/wrapped.stamp
$(VIEW_FORMULA_STAMPS): tests/plain/view_formulas.lua
$(VIEW_FORMULA_STAMPS): GENERATE_FLAGS += $(srcdir)/tests/plain/view_formulas.lua
tests/plain/wrapped.stamp: GENERATE_FLAGS += -T $(srcdir)/tests/plain/templates
tests/plain/wrapped.stamp: tests/plain/templates/plain/NAME_thunks.h.m4
CLEANFILES += tests/plain/wrapped_thunks.h

WRAPPER_TESTS = tests/plain/test_by_hand tests/plain/test_wrappers
WRAPPER_CPPFLAGS = $(AM_CPPFLAGS) -Itests/plain -I$(srcdir)/tests/plain
check_PROGRAMS += $(WRAPPER_TESTS)
TESTS += $(WRAPPER_TESTS)

tests_plain_test_by_hand_SOURCES = tests/plain/test_by_hand.c tests/plain/bare_adapter.h
nodist_tests_plain_test_by_hand_SOURCES = tests/plain/by_hand.c
tests_plain_test_by_hand_CPPFLAGS = $(WRAPPER_CPPFLAGS)
$(tests_plain_test_by_hand_OBJECTS): | tests/plain/by_hand.h

tests_plain_test_wrappers_SOURCES = tests/plain/test_wrappers.c
nodist_tests_plain_test_wrappers_SOURCES = tests/plain/view_reference.c tests/plain/wrapped.c
tests_plain_test_wrappers_CPPFLAGS = $(WRAPPER_CPPFLAGS)
$(tests_plain_test_wrappers_OBJECTS): | tests/plain/view_reference.h tests/plain/wrapped.h
endif
