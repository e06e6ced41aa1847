# VF_ADD_FLAGS(VARIABLE, CFLAGS or LDFLAGS, FLAGS)
# Appends to VARIABLE, and substitutes it, each of FLAGS that the compiler takes without a warning.
AC_DEFUN([VF_ADD_FLAGS], [
  vf_saved=$[$2]
  for vf_flag in $3; do
    AC_MSG_CHECKING([whether $CC accepts $vf_flag])
    $2="$vf_saved -Werror $vf_flag"
    AC_LINK_IFELSE([AC_LANG_PROGRAM], [vf_works=yes; $1="$[$1] $vf_flag"], [vf_works=no])
    AC_MSG_RESULT([$vf_works])
  done
  $2=$vf_saved
  AC_SUBST([$1])
])
