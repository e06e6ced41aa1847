#!/bin/sh
# Runs the generator's tests under the Lua that configure chose. With VIEWFOLD_THOROUGH they run
# again under the other of 5.3 and 5.4, if that has the libraries. Plain "busted" may be a script
# for Lua 5.1.
set -eu
cd "${top_srcdir:?}"

tried=
for lua in "${LUA:?}" ${VIEWFOLD_THOROUGH:+lua5.3 lua5.4}; do
  version=$("$lua" -e 'for name in ("argparse lfs dkjson lyaml busted.runner"):gmatch("%S+") do
    require(name) end print(_VERSION)' 2>&1) || {
    [ "$lua" != "$LUA" ] || { echo "$version"; exit 1; }
    continue
  }
  [ "$version" != "$tried" ] || continue
  tried=${tried:-$version}
  echo "$version"
  LUA=$lua "$lua" tests/gen/main.lua --output=TAP "${@:-tests/gen}"
done
