#!/bin/sh
# Installs viewfold in the two ways that users get it, and does their first job with each: from a
# clone of this repository's HEAD, and from that clone's tarball on a machine without Lua or m4.
# It builds everything twice, so it is a step of CI and no part of "make check".
repository=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/downstream/common.sh
. "$repository/tests/downstream/common.sh"

export CFLAGS='-O0 -DVF_BASELINE_ONLY'
jobs=-j${JOBS:-$(getconf _NPROCESSORS_ONLN)}

# install_from FOLDER PREFIX FLAG...
install_from() (
  mkdir -p "$1/build" && cd "$1/build"
  prefix=$2
  shift 2
  succeeds ../configure --prefix="$prefix" "$@"
  succeeds make "$jobs"
  succeeds make install
)

call_a_stock_op() {
  cat >stock.c <<'END'
#include <viewfold/viewfold.h>
int main(void) {
  vf_tensor *x, *sum;
  return vf_from_array(&x, VF_INT32, VF_INTS(3), (const int32_t[]){100, 20, 3}) ||
         vf_sum(&sum, x, VF_ALL_AXES, false, VF_AUTO) || vf_print(sum, stdout);
}
END
  flags=$(PKG_CONFIG_PATH=$1/lib/pkgconfig pkg-config --cflags --libs viewfold)
  succeeds sh -c "${CC:-cc} stock.c $flags"
  succeeds env LD_LIBRARY_PATH="$1/lib" ./a.out
  said 123
}

# build_a_project PREFIX BUILD-SYSTEM COMMANDS
build_a_project() (
  export PKG_CONFIG_PATH="$1/lib/pkgconfig" CMAKE_PREFIX_PATH="$1"
  succeeds "$1/bin/viewfold" new "$2" --build "$2"
  cd "$2"
  succeeds sh -c "$3"
)

succeeds git clone "file://$repository" clone
(cd clone && succeeds autoreconf --install)
install_from clone "$work/from-clone" --enable-generator
succeeds make -C clone/build install DESTDIR="$work/staged here"
succeeds make -C clone/build dist
test -z "$(git -C clone status --porcelain)" || fail "the build changed $(git -C clone status -s)"
tar -xf clone/build/viewfold-*.tar.gz
mv viewfold-* tarball
rm -rf clone
call_a_stock_op "$work/from-clone"
build_a_project "$work/from-clone" autotools 'autoreconf -i && ./configure && make distcheck'
build_a_project "$work/from-clone" meson 'meson setup build && meson test -C build'

# Away from its prefix, the Python module still finds the library.
rm -rf from-clone
module=$(find 'staged here' -name _native.abi3.so)
succeeds env PYTHONPATH="${module%/*/*}" python3 -c 'import viewfold; print(viewfold.tensor([120, 3]).sum())'
said 123

# A machine that has every program of this one but Lua, m4 and the Autotools.
mkdir bare
echo "$PATH" | tr : '\n' | while read -r folder; do ln -s "$folder"/* bare 2>/dev/null || :; done
rm -f bare/lua* bare/m4 bare/gm4 bare/autoconf* bare/autom* bare/aclocal* bare/autoreconf*
(export PATH="$work/bare" && install_from tarball "$work/from-tarball" --without-python)
test ! -e from-tarball/bin/viewfold || fail "configure found a Lua"
call_a_stock_op "$work/from-tarball"

# With Lua and m4 the same tarball adds the generator, and has nothing more to compile.
install_from tarball "$work/a spaced prefix" --without-python --enable-generator
rm -rf tarball from-tarball
build_a_project "$work/a spaced prefix" cmake \
  'cmake -B build && cmake --build build && ctest --test-dir build --no-tests=error'
echo PASS
