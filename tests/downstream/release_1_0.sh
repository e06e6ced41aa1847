#!/bin/sh
# A module, templates and a program written for release 1.0 still build, and give the same answers.
# Release 1.0.0 itself wrote answers.txt, reference.txt and model.json, so none of that folder may
# change. model.json lacks the fields that spell the engine's tables, and each kernel's `arithmetic`.
every_isa=yes
# shellcheck source=tests/downstream/installed.sh
. "${top_srcdir:?}/tests/downstream/installed.sh"
skip_without pkg-config
install_into prefix
old=$top_srcdir/tests/downstream/release_1_0

succeeds viewfold generate "$old/ops.lua" -o . -T "$old/own" --target c,docs --stamp stamp --depfile deps
diff "$old/reference.txt" ops.md

succeeds compile -I. -I"$old" "$old/main.c" "$old/kernels.c" ops.c
./a.out >answers.txt
diff "$old/answers.txt" answers.txt

viewfold describe "$old/ops.lua" --json >model.json
"${LUA:?}" "$old/compare.lua" "$old/model.json" model.json
