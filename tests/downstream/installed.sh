# shellcheck shell=sh
# An installed viewfold, and nothing of the tree that it was built in.
# shellcheck source=tests/downstream/common.sh
. "${top_srcdir:?}/tests/downstream/common.sh"

# The tests are about builds, not speed. One that sets every_isa gets all the instruction sets.
export CFLAGS="${CFLAGS-} -O0 -Wall -Wextra"
[ -n "${every_isa-}" ] || CFLAGS="$CFLAGS -DVF_BASELINE_ONLY"

# install_into NAME: puts the installed tree where configure never heard of, and makes it findable.
install_into() {
  root=$work/$1
  cp -RP "${stage:?}" "$root"
  bindir=$root${configured_bindir:?}
  libdir=$root${configured_libdir:?}
  pkgdatadir=$root${configured_datadir:?}/viewfold
  test -d "$pkgdatadir" || fail "nothing was installed"
  export PKG_CONFIG_PATH="$root${configured_pkgconfigdir:?}" viewfold_DIR="$libdir/cmake/viewfold"
  PATH=$bindir:$PATH
}

# compile ARGUMENT...: the C compiler, with the flags from pkg-config and no warning allowed.
compile() {
  eval "${CC:?} -std=c11 $CFLAGS -Werror \"\$@\" $(pkg-config --cflags --libs viewfold)" \
    "${LDFLAGS-} -Wl,-rpath,\"\$libdir\""
}
