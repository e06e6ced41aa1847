AC_PREREQ([2.69])
# The version stands only in that file. m4_include makes configure depend on it.
AC_INIT([viewfold], m4_bregexp(m4_quote(m4_include([gen/viewfold/version.lua])), ["\(.*\)"], [\1]))
AC_CONFIG_SRCDIR([src/include/viewfold/viewfold.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])
AC_REQUIRE_AUX_FILE([test-driver])

: "${CFLAGS=-O2 -g1}"
AC_PROG_CC
AC_PROG_CXX
AM_PROG_AR
LT_INIT([disable-static])
AC_SYS_LARGEFILE
AC_OPENMP
# POSIX promises -lm. A search for exp would fail under -Werror, as it misdeclares a built-in.
LIBS="-lm $LIBS"
AC_SEARCH_LIBS([pthread_mutex_lock], [pthread])
AC_SEARCH_LIBS([dlopen], [dl])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

# None of these changes a result. The fourth keeps a loop over a few axes from becoming a call of
# memcpy, and the next two let calls skip the PLT. With the last, a large frame cannot step over the
# page that guards the end of the stack.
VF_ADD_FLAGS([LIBRARY_CFLAGS], [CFLAGS],
  [-fvisibility=hidden -fno-math-errno -ftree-vectorize -fno-tree-loop-distribute-patterns \
  -fno-semantic-interposition -fno-plt -fstack-clash-protection])
VF_ADD_FLAGS([LIBRARY_LDFLAGS], [LDFLAGS], ['-Wl,-Bsymbolic-functions'])
# The stock kernels are thousands of functions through which nothing is thrown. Their unwind tables
# would be a twentieth of the library, so they go with the debugging information instead. The last flag
# keeps gcc from padding each of their small tables.
VF_ADD_FLAGS([KERNEL_CFLAGS], [CFLAGS],
  [-fno-asynchronous-unwind-tables -fno-unwind-tables -malign-data=abi])
# The ops' tables are full of pointers, whose relocations would be a twentieth of the library.
VF_PACK_RELOCATIONS([LIBRARY_LDFLAGS])

VF_FIND_DLPACK
VF_FIND_PYTHON
VF_FIND_GENERATOR
VF_FIND_TEST_TOOLS
# Only a benchmark uses SLEEF: it shows why the library has a vector exp and log of its own.
PKG_CHECK_MODULES([SLEEF], [sleef], [have_sleef=yes], [have_sleef=no])
AM_CONDITIONAL([HAVE_SLEEF], [test "$have_sleef" = yes])
VF_INSTALLED_FILES

AC_SUBST([GENERATOR_DIR], [$(cd "$srcdir/gen" && pwd)])
AC_CONFIG_FILES([Makefile])
AC_CONFIG_FILES([bin/viewfold:gen/viewfold.in], [chmod +x bin/viewfold])
AC_OUTPUT
