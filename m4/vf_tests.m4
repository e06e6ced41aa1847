# VF_FIND_TEST_TOOLS
# Only "make check" needs these, and it says so if one is missing.
AC_DEFUN([VF_FIND_TEST_TOOLS], [
  PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [MISSING_TEST_TOOLS="cmocka"])
  AS_IF([test -z "$HAVE_GENERATOR_TRUE" && ! "$LUA" -e 'require "busted.runner"' >/dev/null 2>&1],
    [MISSING_TEST_TOOLS="$MISSING_TEST_TOOLS busted"])
  AC_SUBST([MISSING_TEST_TOOLS])
])
