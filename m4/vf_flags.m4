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

# VF_PACK_RELOCATIONS(VARIABLE)
# Appends the linker's flag that stores relocations as bitmaps. A linker may know it while the loader
# does not, so a program has to run.
AC_DEFUN([VF_PACK_RELOCATIONS], [
  AC_MSG_CHECKING([whether the loader reads packed relocations])
  vf_saved=$LDFLAGS
  vf_flag=-Wl,-z,pack-relative-relocs
  LDFLAGS="$vf_saved -fPIE -pie -Wl,--fatal-warnings $vf_flag"
  AC_RUN_IFELSE([AC_LANG_PROGRAM], [vf_works=yes; $1="$[$1] $vf_flag"], [vf_works=no], [vf_works=no])
  AC_MSG_RESULT([$vf_works])
  LDFLAGS=$vf_saved
])
