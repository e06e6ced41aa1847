#!/bin/sh
# Installs viewfold with pip from this repository's HEAD, and ships a project's ops in a wheel.
# $PYTHON needs pip, NumPy and scikit-build-core. It builds the whole library, so it is a step of CI
# and no part of "make check".
repository=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/downstream/common.sh
. "$repository/tests/downstream/common.sh"

unset LD_LIBRARY_PATH PKG_CONFIG_PATH PYTHONPATH
export PIP_NO_INDEX=1 PIP_FIND_LINKS="$work/wheels" PIP_NO_CACHE_DIR=1

# new_environment FOLDER: it sees the packages of $PYTHON, which has no viewfold.
new_environment() {
  succeeds "${PYTHON:?}" -m venv --without-pip --system-site-packages "$1"
  python=$work/$1/bin/python
  refuses "$python" -c 'import viewfold'
}

mkdir wheels
succeeds "${PYTHON:?}" -m pip wheel --wheel-dir wheels "git+file://$repository"
new_environment 'to build in'
succeeds "$python" -m pip install viewfold
succeeds "$python" -c 'import viewfold.numpy; print(viewfold.numpy.sum([120, 3]))'
said 123
PATH="$work/to build in/bin:$PATH"
prefix=$(viewfold --prefix)
test -f "$prefix/py.typed" || fail "the package has no py.typed"
! grep -r -l -I -F -e "$(command -v m4)" "$prefix/bin" || fail "it names the builder's m4"

# The C side, through pkg-config.
succeeds viewfold new plain --build meson
succeeds viewfold generate plain/plain_ops.lua -o plain
flags=$(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs viewfold)
succeeds sh -c "${CC:-cc} ${CFLAGS-} -Iplain plain/*.c $flags -Wl,-rpath,'$prefix/lib'"
succeeds ./a.out

# Without Lua the command says so, as it does without m4, and the package works.
mkdir bare
ln -s "$(command -v readlink)" bare
refuses env PATH="$work/bare" "$prefix/bin/viewfold" --version
said 'the generator needs Lua 5.3 or 5.4'
succeeds env PATH="$work/bare" "$python" -c 'import viewfold'
ln -s "$(command -v lua5.4)" bare
refuses env PATH="$work/bare" "$prefix/bin/viewfold" generate plain/plain_ops.lua -o other
said 'the generator needs GNU m4'

succeeds viewfold new audio --build python
succeeds "$python" -m pip wheel --no-build-isolation --no-deps --wheel-dir wheels ./audio
rm -rf 'to build in' audio

new_environment 'to use'
succeeds "$python" -m pip install audio_ops
cat >use.py <<'END'
import pathlib, pickle
import audio_ops.numpy, viewfold

rms = audio_ops.numpy.rms
assert rms([[17, 7], [1, 7]], axis=1).tolist() == [13, 5]
assert pickle.loads(pickle.dumps(rms)) is rms
assert audio_ops.rms(viewfold.tensor([1.0, 7.0])).item() == 5
assert "def rms(" in pathlib.Path(audio_ops.numpy.__file__ + "i").read_text()
mapped = pathlib.Path("/proc/self/maps").read_text().splitlines()
assert len({line.partition("/")[2] for line in mapped if "libviewfold" in line}) == 1
END
succeeds "$python" use.py
succeeds "$python" -m pip uninstall --yes audio_ops viewfold
test -z "$(find 'to use' -iname '*viewfold*')" || fail "uninstalling left files behind"
echo PASS
