#!/bin/sh
# A module, a template and a program written for release 1.1 still build, and give the same answers.
# Release 1.1.0 itself wrote answers.txt and ops.txt, so none of that folder may change.
# shellcheck source=tests/downstream/installed.sh
. "${top_srcdir:?}/tests/downstream/installed.sh"
skip_without pkg-config
install_into prefix
old=$top_srcdir/tests/downstream/release_1_1

succeeds viewfold generate "$old/ops.lua" -o . -T "$old/own" --target c,list
diff "$old/ops.txt" ops.txt

succeeds compile -I. -I"$old" "$old/main.c" "$old/kernels.c" ops.c -lm
./a.out >answers.txt
diff "$old/answers.txt" answers.txt
