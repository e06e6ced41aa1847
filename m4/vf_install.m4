# VF_RELATIVE_DIR(VARIABLE, FROM, TO)
# Substitutes VARIABLE by the path from one installation folder to another. FROM and TO are the
# names of variables such as bindir.
AC_DEFUN([VF_RELATIVE_DIR], [
  AC_REQUIRE([_VF_DIR_FUNCTIONS])
  AC_SUBST([$1], [$(vf_relative_dir "$(vf_expand_dir "$$2")" "$(vf_expand_dir "$$3")")])
])

AC_DEFUN([_VF_DIR_FUNCTIONS], [[
# Prints a folder such as '${exec_prefix}/lib' in full, with single slashes and one at the end.
# The folder itself never goes through eval, so any character in it stays text.
vf_expand_dir() (
  test "$prefix" != NONE || prefix=$ac_default_prefix
  test "$exec_prefix" != NONE || exec_prefix=$prefix
  dir=$][1
  while name=$(expr "X$dir" : 'X[$][{(]\([a-z_]*\)[})]'); do
    eval "start=\$$name"
    dir=$start${dir@%:@??"$name"?}
  done
  printf '%s/\n' "$dir" | sed 's|/\(\.\{0,1\}/\)*|/|g'
)

vf_relative_dir() (
  common=$][1 to=$][2 path=
  while test -n "$common" && test "${to@%:@"$common"}" = "$to"; do
    common=$(expr "X$common" : 'X\(.*/\).') path=../$path
  done
  path=$path${to@%:@"$common"}
  path=${path%/}
  printf '%s\n' "${path:-.}"
)
]])

# VF_INSTALLED_FILES
# The files through which other builds find an installed viewfold. Each names the other folders
# relative to its own, so the tree still works after it is moved.
AC_DEFUN([VF_INSTALLED_FILES], [
  AC_SUBST([cmakedir], ['${libdir}/cmake/viewfold'])
  VF_RELATIVE_DIR([BIN_TO_DATA], [bindir], [datadir])
  VF_RELATIVE_DIR([CMAKE_TO_BIN], [cmakedir], [bindir])
  VF_RELATIVE_DIR([CMAKE_TO_INCLUDE], [cmakedir], [includedir])
  VF_RELATIVE_DIR([CMAKE_TO_PYTHON], [cmakedir], [pyexecdir])
  VF_RELATIVE_DIR([PKGCONFIG_TO_BIN], [pkgconfigdir], [bindir])
  VF_RELATIVE_DIR([PKGCONFIG_TO_DATA], [pkgconfigdir], [datadir])
  VF_RELATIVE_DIR([PKGCONFIG_TO_INCLUDE], [pkgconfigdir], [includedir])
  VF_RELATIVE_DIR([PKGCONFIG_TO_LIB], [pkgconfigdir], [libdir])
  AC_CONFIG_FILES([packaging/viewfold.pc
    packaging/viewfold-config.cmake packaging/viewfold-config-version.cmake])
])
