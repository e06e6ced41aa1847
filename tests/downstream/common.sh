# shellcheck shell=sh
# What every test here starts with. It leaves the shell in an empty folder, $work.
set -eu

work=$(cd "$(mktemp -d)" && pwd -P)
trap 'cd / && rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
cd "$work"
unset MAKEFLAGS MFLAGS MAKELEVEL srcdir

fail() {
  echo "FAIL: $*" >&2
  exit 1
}

skip_without() {
  for tool; do
    command -v "$tool" >/dev/null || {
      echo "SKIP: there is no $tool"
      exit 77
    }
  done
}

# These two run a command, and keep its output for `said`.
succeeds() {
  echo "+ $*"
  "$@" >"$work/output" 2>&1 || fail "$(cat "$work/output")"
}

refuses() {
  echo "+ $* (must fail)"
  status=0
  "$@" >"$work/output" 2>&1 || status=$?
  test "$status" -ne 0 || fail "it succeeded: $(cat "$work/output")"
}

said() {
  grep -q -F -e "$1" "$work/output" || fail "no '$1' in: $(cat "$work/output")"
}

# edit FILE SED-SCRIPT
edit() {
  sed "$2" "$1" >"$work/edited"
  ! cmp -s "$1" "$work/edited" || fail "'$2' changes nothing in $1"
  cat "$work/edited" >"$1"
}

# count_runs SCRIPT COMMAND: makes SCRIPT a stand-in for COMMAND that `generated` can count.
count_runs() {
  : >"$work/runs"
  cat >"$1" <<END
#!/bin/sh
test "\$1" != generate || echo "\$*" >>'$work/runs'
exec $2 "\$@"
END
  chmod +x "$1"
}

# generated COUNT: the generator ran so many times since this was last asked.
generated() {
  test "$(wc -l <"$work/runs")" -eq "$1" || fail "expected $1 runs, but saw: $(cat "$work/runs")"
  : >"$work/runs"
}

# run_wasi PROGRAM: runs one that was built for wasm32-wasi.
run_wasi() {
  node --no-warnings --experimental-wasi-unstable-preview1 -e '
    const wasi = new (require("wasi").WASI)({ version: "preview1", returnOnExit: true });
    const code = new WebAssembly.Module(require("fs").readFileSync(process.argv[1]));
    process.exit(wasi.start(new WebAssembly.Instance(code, { wasi_snapshot_preview1: wasi.wasiImport })));
  ' "$1"
}
