# shellcheck shell=sh
# What a project from "viewfold new" must do under any build system. A test defines:
#   configure          sets up the folder "build"
#   build              builds everything there, in parallel
#   run_tests          runs the project's tests
#   add_second_module  adds the library "more", from two descriptions, the templates in "own" and
#                      more_views.c, and the program "both"
#   build_file         the file that add_second_module edits
#   separator          what stands between two descriptions there, besides a space
# shellcheck source=tests/downstream/installed.sh
. "${top_srcdir:?}/tests/downstream/installed.sh"

products() { find build \( -name '*.[cho]' -o -name '*.so*' -o -name 'test_audio_ops' \) "$@"; }

builds_generating() {
  succeeds build
  generated "$1"
  ! grep 'warning: ' "$work/output" | grep -v 'libtool:.*moved' || fail "the build warned"
}

check_builds_nothing() {
  touch "$work/before"
  builds_generating 0
  test -z "$(products -newer "$work/before")" || fail "rebuilt $(products -newer "$work/before")"
}

check_edits() {
  # No output changes, so nothing is compiled, and the next build must not try again.
  touch audio_ops.lua "$work/before"
  builds_generating 1
  test -z "$(products -newer "$work/before")" || fail "compiled what did not change"
  check_builds_nothing

  for installed in templates/c/wrappers.m4 gen/viewfold/model/init.lua; do
    touch "$pkgdatadir/$installed"
    builds_generating 1
  done

  # One build must carry the edit all the way into the program. The formula goes too, as it would
  # slow down each later build.
  edit audio_ops.lua 's/max = 0.5/max = 0.125/; /^op "rms"/,/^}/d'
  edit test.c '/rms/d'
  builds_generating 1
  refuses "$(find build -name test_audio_ops | grep -v /.libs/)"
  said 'trimmed_mean: cut is 0.25'
}

check_bad_description() {
  edit audio_ops.lua 's/single_dim/singel_dim/'
  for _ in first second; do
    refuses build
    said "audio_ops.lua:$(sed -n '/singel_dim/=' audio_ops.lua): error: "
    generated 1
  done
  edit audio_ops.lua 's/singel_dim/single_dim/'
  builds_generating 1
}

check_deleted_outputs() {
  for pattern in 'audio_ops_kernels.h' 'audio_ops*.[ch]'; do
    deleted=$(products -name "$pattern")
    test -n "$deleted" || fail "there is no $pattern"
    products -name "$pattern" -exec rm {} +
    builds_generating 1
    test "$(products -name "$pattern" | sort)" = "$(echo "$deleted" | sort)" ||
      fail "$pattern did not come back"
  done
  check_builds_nothing
}

# The second module has a view of the same name as the first one's, and a template of its own.
check_second_module() {
  echo 'module { prefix = "more" }' >prefix.lua
  echo 'view "every_nth" { doc = "Reads the first n elements.", params = { "int n" } }' >views.lua
  mkdir -p own/c
  echo '#define OWN_THREE 3' | cat "$pkgdatadir/templates/c/NAME.h.m4" - >own/c/NAME.h.m4
  cat >more_views.c <<'END'
#include "more_kernels.h"
vf_status more_every_nth_geometry(vf_call *call, vf_geometry *g, int64_t n) {
  return vf_geometry_slice(call, g, 0, 0, n, 1);
}
END
  cat >both.c <<'END'
#include "audio_ops.h"
#include "more.h"
int main(void) {
  vf_tensor *x, *a, *b;
  if (vf_zeros(&x, VF_INT8, VF_INTS(12)) || audio_every_nth(&a, x, VF_AXIS(0), 3) ||
      more_every_nth(&b, x, OWN_THREE))
    return 1;
  const bool right = vf_numel(a) == 4 && vf_numel(b) == 3;
  vf_release(x), vf_release(a), vf_release(b);
  return !right;
}
END
  add_second_module
  builds_generating 1
  succeeds "$(find build -name both -type f | grep -v /.libs/)"
}

# more_has TEXT FILE: the second module's FILE holds TEXT.
more_has() { grep -q -e "$1" "$(find build -name "$2")"; }

# No file that the last run read is touched here, and the new ones are dated long ago.
check_new_inputs() {
  echo '/* overridden */' | cat "$pkgdatadir/templates/c/NAME.c.m4" - >own/c/NAME.c.m4
  touch -t 200001010000 own/c/NAME.c.m4
  builds_generating 1
  more_has overridden more.c || fail "a new template was missed"

  echo 'view "older" { doc = "An old view.", geometry = false }' >older.lua
  touch -t 200001010000 older.lua
  edit "${build_file:?}" "s/\('\{0,1\}\)views.lua\('\{0,1\}\)/&${separator-} \1older.lua\2/"
  builds_generating 1
  more_has more_older more.h || fail "a new description was missed"
  edit "$build_file" "s/${separator-} '\{0,1\}older.lua'\{0,1\}//"
  builds_generating 1
  ! more_has more_older more.h || fail "a dropped description is still there"
  builds_generating 0
}

# check_project BUILD-SYSTEM FOLDER
check_project() {
  mv "$bindir/viewfold" "$bindir/uncounted"
  count_runs "$bindir/viewfold" "'$bindir/uncounted'"
  succeeds viewfold new "$2" --build "$1"
  cd "$2" || exit

  succeeds configure
  builds_generating 1
  check_builds_nothing
  succeeds run_tests
  check_edits
  check_bad_description
  check_deleted_outputs
  check_second_module
  check_new_inputs
}
