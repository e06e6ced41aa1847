# VF_FIND_DLPACK
# Defines the conditional HAVE_DLPACK.
AC_DEFUN([VF_FIND_DLPACK], [
  AC_ARG_WITH([dlpack], [AS_HELP_STRING([--without-dlpack], [leave out DLPack import and export])])
  vf_dlpack=no
  AS_IF([test "$with_dlpack" != no], [AC_CHECK_HEADER([dlpack/dlpack.h], [vf_dlpack=yes])])
  AS_IF([test "$with_dlpack$vf_dlpack" = yesno],
    [AC_MSG_ERROR([--with-dlpack needs <dlpack/dlpack.h> (on Debian, libdlpack-dev)])])
  AM_CONDITIONAL([HAVE_DLPACK], [test "$vf_dlpack" = yes])
])
