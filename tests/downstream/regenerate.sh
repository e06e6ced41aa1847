#!/bin/sh
# This project's own Makefile regenerates a stock module exactly once after an edit. The test runs
# its rules on a copy of the generator, for two modules, and with cp in the place of the compiler.
# shellcheck source=tests/downstream/common.sh
. "${top_srcdir:?}/tests/downstream/common.sh"

mkdir -p source build/bin
cp -R "$top_srcdir/gen" "$top_srcdir/templates" "$top_srcdir/generated" source
chmod -R u+w source
count_runs build/bin/viewfold "'${LUA:?}' '$work/source/gen/main.lua'"
outputs=source/generated/viewfold

grep -v am--include-marker "${top_builddir:?}/Makefile" >build/rules.mk
cat >>build/rules.mk <<'END'
compiled = scans.c.copy scans.h.copy scans_kernels.h.copy views.c.copy
stock: $(STOCK_STAMPS) $(compiled)
$(compiled): %.copy: $(srcdir)/generated/viewfold/%
	cp $< $@
END

# builds_generating MODULE-COUNT, and then a second make must do nothing.
builds_generating() {
  for count in "$1" 0; do
    succeeds "${MAKE:?}" -C build -f rules.mk -o bin/viewfold "$jobs" \
      srcdir=../source VPATH=../source STOCK_MODULES='scans views' stock
    generated $((2 * count)) # a module's C, and its page of the reference
    for copy in build/*.copy; do
      cmp "$copy" "$outputs/$(basename "$copy" .copy)" || fail "$copy is stale"
    done
  done
  ! grep '^cp ' "$work/output" || fail "the second make compiled again"
}

jobs=-j8
builds_generating 2

for jobs in -j1 -j8; do
  edit source/gen/ops/scans.lua "s/Running sum/& $jobs/"
  builds_generating 1
  grep -q -e "Running sum $jobs" build/scans.h.copy || fail "the description's edit is lost"

  echo "/* $jobs */" >>source/templates/c/NAME.c.m4
  builds_generating 2
  grep -q -e "$jobs" build/views.c.copy || fail "the template's edit is lost"

  touch source/gen/ops/scans.lua
  builds_generating 1

  rm $outputs/scans.c $outputs/scans.h $outputs/scans_kernels.h
  builds_generating 1
done
