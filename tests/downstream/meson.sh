#!/bin/sh
# shellcheck source=tests/downstream/project.sh
. "${top_srcdir:?}/tests/downstream/project.sh"
skip_without meson ninja pkg-config

# Under clang, a sanitizer's symbols are left undefined in a shared library.
configure() { meson setup build --buildtype=plain -Db_lundef=false; }
build() { ninja -C build -j4; }
run_tests() { meson test -C build; }

build_file=meson.build separator=,
add_second_module() {
  cat >>meson.build <<'END'
more = custom_target('more',
  input: ['prefix.lua', 'views.lua'],
  output: ['more.c', 'more.h', 'more_kernels.h'],
  depfile: 'more.d',
  command: [generator, 'generate', '@INPUT@', '--name', 'more', '-o', '@OUTDIR@',
    '--depfile', '@DEPFILE@', '-T', meson.current_source_dir() / 'own'])
executable('both', 'both.c', 'more_views.c', more, dependencies: audio_ops)
END
}

install_into 'moved prefix=1'
check_project meson 'my projects/job=linux/audio'

# In an ISO mode, gcc fuses no multiplication with an addition.
! grep -e '-std=c[0-9]' build/compile_commands.json || fail "the project is compiled in an ISO mode"
