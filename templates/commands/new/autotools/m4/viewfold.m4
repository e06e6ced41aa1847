# viewfold.m4: find viewfold's library and generator.
# serial 1

# VIEWFOLD_INIT([MINIMUM-VERSION])
# Substitutes VIEWFOLD (the command), VIEWFOLD_CFLAGS and VIEWFOLD_LIBS. In a Makefile.am, the line
# @VIEWFOLD_RULES@ becomes the installed viewfold.mk, which generates $(VIEWFOLD_MODULES).
AC_DEFUN([VIEWFOLD_INIT], [
  AC_ARG_VAR([VIEWFOLD], [the viewfold command, which runs on the build machine])
  PKG_CHECK_MODULES([VIEWFOLD], [viewfold[]m4_ifnblank([$1], [ >= $1])])
  _VIEWFOLD_FOLDER([bindir])
  _VIEWFOLD_FOLDER([pkgdatadir])

  AC_PATH_PROG([VIEWFOLD], [viewfold], [], [$viewfold_bindir$PATH_SEPARATOR$PATH])
  AS_IF([test -z "$VIEWFOLD"], [AC_MSG_ERROR([the command viewfold was not found: set VIEWFOLD])])

  VIEWFOLD_RULES=$viewfold_pkgdatadir/viewfold.mk
  AS_IF([test ! -f "$VIEWFOLD_RULES"],
    [AC_MSG_ERROR([viewfold.mk was not found: add the folder of viewfold.pc to PKG_CONFIG_PATH])])
  AC_SUBST_FILE([VIEWFOLD_RULES])
])

# _VIEWFOLD_FOLDER(VARIABLE)
# Sets viewfold_VARIABLE from viewfold.pc, without the backslashes that pkg-config adds.
AC_DEFUN([_VIEWFOLD_FOLDER],
  [viewfold_$1=$($PKG_CONFIG --variable=$1 viewfold | sed 's/\\ / /g')])
