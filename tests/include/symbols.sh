#!/bin/sh
# The library exports what symbols.txt lists: nothing has gone, and nothing came out by accident.
# Its soname is the one that the manual gives for the newest release.
set -eu
here=${top_srcdir:?}/tests/include
library=${top_builddir:?}/.libs/libviewfold.so

if [ ! -f "$library" ]; then
  echo 'This test reads ELF shared libraries only.'
  exit 77
fi
soname=$(sed -n "s/^dlname='\(.*\)'$/\1/p" "$top_builddir/libviewfold.la")
documented=$(grep -o 'libviewfold\.so\.[0-9]*' "$top_srcdir/docs/limits.md" | tail -n 1)
if [ "$soname" != "$documented" ]; then
  echo "The library is $soname, but docs/limits.md says $documented."
  exit 1
fi
sh "$here/exported.sh" "$library" | diff -u "$here/symbols.txt" - && exit
cat <<'END'

A symbol marked "-" has gone, which breaks the programs that use it: bring it back.
One marked "+" is new. Hide it or, to keep it for good, run "make update-symbols".
END
exit 1
