# VF_FIND_DLPACK
# Defines the conditional HAVE_DLPACK.
AC_DEFUN([VF_FIND_DLPACK], [
  AC_ARG_WITH([dlpack], [AS_HELP_STRING([--without-dlpack], [leave out DLPack import and export])])
  vf_dlpack=no
  dnl kDLROCMHost came with DLPack 0.6, and is the newest name that src/io/dlpack_abi.h relies on.
  AS_IF([test "$with_dlpack" != no],
    [AC_CHECK_DECL([kDLROCMHost], [vf_dlpack=yes], [], [[#include <dlpack/dlpack.h>]])])
  AS_IF([test "$with_dlpack$vf_dlpack" = yesno],
    [AC_MSG_ERROR([--with-dlpack needs <dlpack/dlpack.h> of DLPack 0.6 or later (on Debian, libdlpack-dev)])])
  AM_CONDITIONAL([HAVE_DLPACK], [test "$vf_dlpack" = yes])
])
