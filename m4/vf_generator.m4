# VF_FIND_GENERATOR
# Looks for what the generator runs on. Without it, the library is built from generated/ as it is.
# Defines the conditionals HAVE_GENERATOR, if it runs here, and INSTALL_GENERATOR.
AC_DEFUN([VF_FIND_GENERATOR], [
  AC_ARG_VAR([LUA], [Lua 5.3 or 5.4, with argparse and LuaFileSystem])
  AC_ARG_VAR([M4], [GNU m4])
  AC_ARG_ENABLE([generator],
    [AS_HELP_STRING([--disable-generator], [build the library alone, without Lua or m4])
AS_HELP_STRING([--enable-generator=deferred],
      [install a generator that looks for Lua and m4 when it runs, and do not run it now])])
  AS_IF([test "$enable_generator" = deferred], [LUA='' M4=''], [_VF_FIND_LUA_AND_M4])
  AM_CONDITIONAL([HAVE_GENERATOR], [test "$enable_generator" != no && test -n "$LUA"])
  AM_CONDITIONAL([INSTALL_GENERATOR], [test "$enable_generator" != no])
])

# The generator itself refuses another version of Lua, and fails without its libraries.
AC_DEFUN([_VF_RUNS_GENERATOR], ["$1" "$srcdir/gen/main.lua" --version >&AS_MESSAGE_LOG_FD 2>&1])

AC_DEFUN([_VF_FIND_LUA_AND_M4], [
  AC_CACHE_CHECK([for Lua 5.3 or 5.4 with argparse and LuaFileSystem], [ac_cv_path_LUA],
    [AC_PATH_PROGS_FEATURE_CHECK([LUA], [lua5.4 lua54 lua5.3 lua53 lua],
      [AS_IF([_VF_RUNS_GENERATOR([$ac_path_LUA])],
        [ac_cv_path_LUA=$ac_path_LUA ac_path_LUA_found=:])],
      [ac_cv_path_LUA=no])
    # That search takes a LUA that the user gave on trust.
    AS_IF([_VF_RUNS_GENERATOR([$ac_cv_path_LUA])], [], [ac_cv_path_LUA=no])])
  LUA=$ac_cv_path_LUA

  AC_CACHE_CHECK([for GNU m4], [ac_cv_path_M4],
    [AC_PATH_PROGS_FEATURE_CHECK([M4], [m4 gm4 gnum4],
      [AS_IF(["$ac_path_M4" --version </dev/null 2>/dev/null | grep GNU >/dev/null],
        [ac_cv_path_M4=$ac_path_M4 ac_path_M4_found=:])],
      [ac_cv_path_M4=no])])
  M4=$ac_cv_path_M4

  AS_IF([test "$LUA" = no || test "$M4" = no], [
    AS_IF([test "$enable_generator" = yes],
      [AC_MSG_ERROR([the generator needs Lua 5.3 or 5.4, argparse, LuaFileSystem and GNU m4])])
    enable_generator=no])
])
