# VF_FIND_PYTHON
# Looks for a Python whose headers have the stable ABI of 3.11. Defines the conditional HAVE_PYTHON,
# and substitutes PYTHON, PYTHON_CFLAGS, PYTHON_LIBS and pyexecdir.
AC_DEFUN([VF_FIND_PYTHON], [
  AC_ARG_WITH([python], [AS_HELP_STRING([--without-python], [leave out the Python module])])
  AC_ARG_VAR([PYTHON], [the Python (3.11 or later) to build, test and install the module for])
  AC_ARG_VAR([pyexecdir], [where to install the Python module])
  vf_python=no
  AS_IF([test "$with_python" != no && test "$enable_shared" != no], [
    AC_MSG_CHECKING([for Python 3.11 or later with its headers])
    AS_IF([test -n "$PYTHON"], [_VF_TRY_PYTHON(["$PYTHON"])],
      [for vf_candidate in python3 /usr/bin/python3 python; do
         AS_IF([test "$vf_python" = no], [_VF_TRY_PYTHON(["$vf_candidate"])])
       done])
    AC_MSG_RESULT([$vf_python])
  ])
  AS_IF([test "$vf_python" != no], [
    PYTHON=$vf_python
    AS_IF([test -z "$pyexecdir"], [_VF_FIND_PYEXECDIR])
    VF_RELATIVE_DIR([PYTHON_TO_BIN], [pyexecdir], [bindir])
    VF_RELATIVE_DIR([PYTHON_TO_INCLUDE], [pyexecdir], [includedir])
    VF_RELATIVE_DIR([PYTHON_TO_LIB], [pyexecdir], [libdir])
    vf_saved=$LIBS
    LIBS=
    AC_SEARCH_LIBS([dlopen], [dl])
    PYTHON_LIBS=$LIBS
    LIBS=$vf_saved
  ], [test "$with_python" = yes], [
    AC_MSG_ERROR([--with-python needs shared libraries, and Python 3.11 or later with its headers (on Debian, python3-dev)])
  ])
  AC_SUBST([PYTHON_CFLAGS])
  AC_SUBST([PYTHON_LIBS])
  AM_CONDITIONAL([HAVE_PYTHON], [test "$vf_python" != no])
])

# _VF_TRY_PYTHON(COMMAND)
# Sets vf_python to the interpreter's path if a module compiles against its headers.
AC_DEFUN([_VF_TRY_PYTHON], [
  vf_include=$($1 -c 'import sysconfig; print(sysconfig.get_path("include"))' 2>&AS_MESSAGE_LOG_FD)
  vf_saved=$CPPFLAGS
  CPPFLAGS="$CPPFLAGS -isystem $vf_include"
  AS_IF([test -n "$vf_include"], [AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
#define Py_LIMITED_API 0x030B0000
#include <Python.h>
_Static_assert(PY_VERSION_HEX >= Py_LIMITED_API, "too old");
  ]])], [
    vf_python=$($1 -c 'import sys; print(sys.executable)')
    PYTHON_CFLAGS="-isystem $vf_include"
  ])])
  CPPFLAGS=$vf_saved
])

# _VF_FIND_PYEXECDIR
# A folder under the prefix that this Python searches or, if there is none, the customary one.
# Automake's own answer is site-packages even on Debian, whose Python reads dist-packages.
AC_DEFUN([_VF_FIND_PYEXECDIR], [
  vf_prefix=$exec_prefix
  test "$vf_prefix" = NONE && vf_prefix=$prefix
  test "$vf_prefix" = NONE && vf_prefix=$ac_default_prefix
  pyexecdir='${exec_prefix}/'$("$PYTHON" -c '[
import os, site, sys
searched = (os.path.relpath(folder, sys.argv[1]) for folder in site.getsitepackages())
customary = "lib/python%d.%d/site-packages" % sys.version_info[:2]
print(next((folder for folder in searched if folder.startswith("lib")), customary))
]' "$vf_prefix")
])
