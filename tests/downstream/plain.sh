#!/bin/sh
# Projects for the target plain. It writes no NAME_kernels.h, which no build may wait for.
# shellcheck source=tests/downstream/committed.sh
. "${top_srcdir:?}/tests/downstream/committed.sh"

new_projects plain
refuses viewfold new both --build cmake --plain --standalone
said 'can not be used together'

# settles HEADER COMMAND...: the build generates nothing more, until the header is deleted.
settles() {
  header=$1
  shift
  succeeds "$@"
  generated 0
  rm "$header"
  succeeds "$@"
  generated 1
  test -f "$header" || fail "$header did not come back"
}

for generator in Ninja 'Unix Makefiles'; do
  generated_by_cmake PLAIN "$generator"
  settles build/nn_ops_generated/nn_ops.h cmake --build build
done
edit CMakeLists.txt 's/PLAIN/PLAIN STANDALONE/'
refuses cmake -B build
said 'usage: viewfold_add_module'

# These rules are also those of Autotools.
without_outputs by_make
cat >Makefile <<END
VIEWFOLD = $work/counted
VIEWFOLD_MODULES = nn_ops
alone_OBJECTS = test.o nn_ops.o
alone: \$(alone_OBJECTS) ; \$(CC) \$(CFLAGS) -o \$@ \$^ -lm
include $pkgdatadir/viewfold.mk
END
for flags in '--target plain' '--target=docs,plain'; do
  succeeds make nn_ops_VIEWFOLDFLAGS="$flags"
  generated 1
  succeeds ./alone
  settles nn_ops.h make nn_ops_VIEWFOLDFLAGS="$flags"
done

without_outputs by_meson
cat >meson.build <<'END'
project('generating', 'c')
generated = custom_target('nn_ops', input: 'nn_ops.lua', output: ['nn_ops.c', 'nn_ops.h'],
  depfile: 'nn_ops.d',
  command: [find_program('../counted'), 'generate', '@INPUT@', '--target', 'plain',
    '-o', '@OUTDIR@', '--depfile', '@DEPFILE@'])
executable('alone', 'test.c', generated, link_args: '-lm')
END
succeeds meson_configure
succeeds meson compile -C build
generated 1
succeeds build/alone
settles build/nn_ops.h meson compile -C build
