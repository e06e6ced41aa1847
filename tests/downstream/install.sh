#!/bin/sh
# The installed tree is whole, and works wherever it is put.
# shellcheck source=tests/downstream/installed.sh
. "${top_srcdir:?}/tests/downstream/installed.sh"
skip_without pkg-config
install_into "a prefix, m'oved"

# Installing over another release leaves none of its templates, which the generator would read.
touch "$pkgdatadir/templates/c/stale.m4"
succeeds "${MAKE:?}" -C "${top_builddir:?}" install-nobase_pkgdataDATA DESTDIR="$root"
test ! -e "$pkgdatadir/templates/c/stale.m4" || fail "an old template stayed"
touch "$pkgdatadir/configure.ac" "$pkgdatadir/src/own.c"
if "$MAKE" -C "$top_builddir" install-nobase_pkgdataDATA DESTDIR="$root" >refusal 2>&1; then
  fail "it installed into a source tree"
fi
grep -q 'is a source tree' refusal
rm "$pkgdatadir/configure.ac" "$pkgdatadir/src/own.c"

missing=$(cd "$top_srcdir" && find gen templates -name '*.lua' -o -name '*.m4' -o -path '*/new/*.in' |
  while read -r file; do test -f "$pkgdatadir/$file" || echo "$file"; done)
test -z "$missing" || fail "not installed: $missing"
for file in aclocal/viewfold.m4 viewfold/viewfold.mk; do
  test -f "$pkgdatadir/../$file" || fail "not installed: $file"
done
! grep -r -l -I -F -e "$top_srcdir/gen" -e "$top_srcdir/src" -e "$top_srcdir/templates" "$root" ||
  fail "these name the source tree"

# By a chain of links, through a linked folder, by a relative path and through PATH.
mkdir links
ln -s "$bindir/viewfold" links/absolute
ln -s absolute links/relative
ln -s "$bindir" 'linked bin'
for command in "$work/links/absolute" links/relative './linked bin/viewfold' viewfold; do
  rm -rf out
  succeeds env CDPATH=/ "$command" generate "$pkgdatadir/gen/ops/scans.lua" -o out --depfile out/d \
    -I "$top_srcdir/src/ops"
  cmp out/scans.c "$top_srcdir/generated/viewfold/scans.c"
  ! grep -F "$top_srcdir/templates" out/d || fail "it read the source tree's templates"
done

succeeds viewfold --version
said "viewfold $(pkg-config --modversion viewfold)"

manual=$(find "$root" -name viewfold.1)
for command in $(viewfold --help | sed -n '/^Commands:/,$s/^   \([a-z][a-z]*\).*/\1/p'); do
  sed -n "s/\\\\-/-/g; /^\\.SS $command\$/,/^\\.S[HS]/p" "$manual" >section
  test -s section || fail "the man page has no section on $command"
  for flag in $(viewfold "$command" --help | grep -o -e '--[a-z-]*' | grep -v -e --help); do
    grep -q -e "$flag" section || fail "the man page does not explain $command $flag"
  done
done
test -f section || fail "--help lists no command"

# Two modules whose ops have the same names, in one program.
rm -rf "$root"
install_into 'moved again'
for name in left right; do
  succeeds viewfold new $name --build meson
  succeeds viewfold generate $name/${name}_ops.lua -o $name
done
cat >main.c <<'END'
#include "left_ops.h"
#include "right_ops.h"
int main(void) {
  vf_tensor *x, *rows, *result;
  if (vf_from_array(&x, VF_FLOAT64, VF_INTS(2, 2), (const double[]){17, 7, -17, 7}) ||
      left_rms(&rows, x, VF_AXES(0), false) || right_rms(&result, rows, VF_ALL_AXES, false))
    return 1;
  const bool right = *(const double *)vf_data(result) == 13;
  vf_release(x), vf_release(rows), vf_release(result);
  return !right;
}
END
succeeds compile -Ileft -Iright main.c left/left_ops.c left/kernels.c right/right_ops.c right/kernels.c
succeeds ./a.out
