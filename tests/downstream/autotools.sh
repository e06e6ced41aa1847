#!/bin/sh
# shellcheck source=tests/downstream/project.sh
. "${top_srcdir:?}/tests/downstream/project.sh"
skip_without autoreconf automake pkg-config

configure() { autoreconf -i && mkdir build && (cd build && ../configure); }
# Naming a program skips "all", and with it any BUILT_SOURCES.
programs=test_audio_ops
build() { "${MAKE:?}" -C build -j4 "$programs"; }
run_tests() { "$MAKE" -C build check; }

build_file=Makefile.am
add_second_module() {
  cat >>Makefile.am <<'END'
VIEWFOLD_MODULES += more
more_DESCRIPTIONS = prefix.lua views.lua
more_VIEWFOLDFLAGS = -T $(srcdir)/own
check_PROGRAMS += both
both_SOURCES = both.c more_views.c
nodist_both_SOURCES = more.c
both_LDADD = $(test_audio_ops_LDADD)
END
  programs=both
}

# Libtool cannot link a library whose path has a space.
install_into moved=1
check_project autotools job=linux/audio

# Flags on make's command line, and then without them again.
mkdir -p other/c
echo '/* other flags */' | cat own/c/NAME.h.m4 - >other/c/NAME.h.m4
succeeds "$MAKE" -C build more.h "more_VIEWFOLDFLAGS=-T '../other'"
generated 1
more_has 'other flags' more.h || fail "new flags were missed"
builds_generating 1
! more_has 'other flags' more.h || fail "old flags are still in effect"

succeeds "$MAKE" -C build clean
left=$(find build -name '*audio_ops*' -o -name 'more*' | grep -v /.deps/) && fail "clean left $left"
generated 0
