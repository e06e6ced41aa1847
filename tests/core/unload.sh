#!/bin/sh
# A program can unload the library after threads or OpenCL ran, load it again, and fork: through a
# plugin that links to it, one that holds a copy of it, and one that is a generated module.
# shellcheck disable=SC2086 # The flags are several words.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
libs=${top_builddir:?}/.libs
sources=${top_srcdir:?}/tests/core

case ${CFLAGS-} in
*-fsanitize=*) echo 'Sanitizers cannot follow an unloaded library.' && exit 77 ;;
esac
test -f "$libs/libviewfold.so" || exit 77

# Idle threads then keep running the code of OpenMP's runtime, and would crash if that went.
export OMP_WAIT_POLICY=active POCL_CACHE_DIR="${POCL_CACHE_DIR:-$work/cache}"

compile() { ${CC:?} ${CFLAGS-} -I"$top_srcdir/src/include" -I"$top_srcdir/generated" "$@"; }
plugin() {
  compile -shared -fPIC "$sources/unload_plugin.c" "$@" -L"$libs" -Wl,-rpath,"$libs" -lviewfold -lm
}

compile -o "$work/host" "$sources/unload_host.c" -ldl
plugin -o "$work/linked.so"
cp "$top_builddir/tests/core/.libs/unload_whole.so" "$work"
if [ "${LUA:?}" != no ]; then
  echo 'module { prefix = "my" }
    op "sum" { doc = "d", dtypes = { "float32" }, formula = "sum(self)" }' >"$work/ops.lua"
  "$top_builddir/bin/viewfold" generate "$work/ops.lua" -o "$work"
  plugin -O0 -o "$work/module.so" "$work/ops.c"
fi

for file in "$work"/*.so; do
  echo "$file"
  "$work/host" "$file" host
  "$work/host" "$file" opencl || [ $? = 77 ]
done
