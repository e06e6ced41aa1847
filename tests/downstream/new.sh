#!/bin/sh
# How "viewfold new" names a project, and what it refuses.
# shellcheck source=tests/downstream/installed.sh
. "${top_srcdir:?}/tests/downstream/installed.sh"
install_into moved

# named FOLDER PREFIX
named() {
  succeeds viewfold new --build autotools -- "$1"
  (cd "./$1" && grep -q "prefix = \"$2\"" "$2_ops.lua" && viewfold check "$2_ops.lua") ||
    fail "$1 did not get the prefix $2"
  ! grep -r -e '@NAME@' -e '@PREFIX@' -- "$1" || fail "a placeholder is left"
}

named deep/er/Audio-FX/ audio_fx
named signal signal
named image_ops image
named loops loops
named ops my
named 3d my_3d
named vf my_vf
named 音 my
named -dash dash
# shellcheck disable=SC2016 # the point is that nothing expands it
named '$(touch x) `y` "*" %1 [@NAME@]' touch_x_y_1_name
named a-name-that-goes-on-and-on-and-on-for-longer-than-an-identifier-may a_name_that_goes_on_and
mkdir here && (cd here && named . here)

# Other files are left alone, and one in the way stops everything.
mkdir taken
echo mine | tee taken/notes >taken/kernels.c
ln -s nowhere taken/test.c
refuses viewfold new taken --build cmake
test "$status" -eq 1 || fail "status $status"
said 'taken/kernels.c: error: it exists already, so nothing was written'
said 'taken/test.c: error: it exists already'
test "$(find taken | wc -l) $(cat taken/kernels.c)" = '4 mine' || fail "something was written"
rm taken/kernels.c taken/test.c
succeeds viewfold new taken --build cmake
test "$(cat taken/notes)" = mine || fail "another file changed"

refuses viewfold new taken/notes --build meson
said 'cannot make the folder taken/notes'

refuses viewfold new other --build bazel
test "$status" -eq 2 || fail "status $status"
said "must be one of 'autotools', 'cmake', 'meson', 'python'"
refuses viewfold new other
test "$status" -eq 2 || fail "status $status"
test ! -e other || fail "a refused project was made"
