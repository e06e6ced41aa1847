#!/bin/sh
# Installs viewfold with pip from this repository's HEAD, and ships a project's ops in a wheel.
# $PYTHON needs pip, NumPy, mypy and scikit-build-core, and $TORCH_PYTHON NumPy and PyTorch.
# auditwheel and patchelf must be on PATH. It builds the whole library, so it is a step of CI and no
# part of "make check".
repository=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/downstream/common.sh
. "$repository/tests/downstream/common.sh"

unset LD_LIBRARY_PATH PKG_CONFIG_PATH PYTHONPATH
export PIP_NO_INDEX=1 PIP_FIND_LINKS="$work/wheels" PIP_CACHE_DIR="$work/pip"

# new_environment FOLDER: it sees the packages of $PYTHON, which has no viewfold.
new_environment() {
  succeeds "${PYTHON:?}" -m venv --without-pip --system-site-packages "$1"
  python=$work/$1/bin/python
  refuses "$python" -c 'import viewfold'
}

# The back end takes the library's names from Libtool. These are the ones on macOS.
mkdir darwin
printf '%s\n' "dlname='libx.2.dylib'" "library_names='libx.2.dylib libx.dylib'" >darwin/libx.la
echo 'not ELF' >darwin/libx.2.dylib
ln -s libx.2.dylib darwin/libx.dylib
succeeds env PYTHONPATH="$repository/packaging/python" "${PYTHON:?}" -c \
  'import backend, pathlib; backend.replace_links(pathlib.Path("darwin/libx.la").resolve())'
test ! -L darwin/libx.dylib || fail "a link is left"
cmp darwin/libx.dylib darwin/libx.2.dylib

# The URL names a commit, so pip keeps the wheel that it builds, and the second command copies that.
mkdir wheels
url=git+file://$repository@$(git -C "$repository" rev-parse HEAD)
new_environment 'to build in'
succeeds "$python" -m pip install --no-build-isolation "viewfold @ $url"
succeeds "$python" -m pip wheel --no-build-isolation --wheel-dir wheels "viewfold @ $url"
succeeds "$python" -c 'import viewfold.numpy; print(viewfold.numpy.sum([120, 3]))'
said 123

# The README's example, in an environment that is not activated and has no variable to help it.
awk '/^```/ && inside { exit } inside { print } $0 == "```python" { inside = 1 }' \
  "$repository/README.md" >example.py
succeeds "${TORCH_PYTHON:?}" -m venv --without-pip --system-site-packages 'to train in'
succeeds "$PYTHON" -m pip --python 'to train in/bin/python' install viewfold
succeeds env -i HOME="$work" PATH=/usr/bin:/bin 'to train in/bin/python' example.py
said 'tensor([ 2., -3.])'
rm -rf 'to train in'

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

# build_wheel PROJECT FOLDER
build_wheel() {
  succeeds "$python" -m pip wheel --no-build-isolation --no-deps --wheel-dir "$2" "./$1"
}

# A project that release 1.1 started uses the installed runtime.
succeeds viewfold new old --build python
cp -R "$repository/tests/downstream/wheel_1_1/." old
build_wheel old wheels

# A new one has its own. The second has two more ops, one of which calls a stock op.
succeeds viewfold new audio --build python
succeeds viewfold new video --build python
cat >>video/video_ops.lua <<'END'
op "total" { doc = "Sum.", single_dim = true, dtypes = { "float64" } }
op "dot" {
  doc = "Inner product.",
  self = "tensor self[k]",
  params = { "tensor weight[k]" },
  returns = { "result[]" },
  formula = "sum(self * weight, k)",
  dtypes = { "float32" },
  backward = true,
}
END
cat >>video/kernels.c <<'END'
vf_status video_total_float64(vf_call *call, double *result, const double *x, int64_t n) {
  vf_tensor *lane = NULL, *sum = NULL;
  vf_status status = vf_from_array(&lane, VF_FLOAT64, VF_INTS(n), x);
  if (status == VF_OK) status = vf_sum(&sum, lane, VF_ALL_AXES, false, VF_AUTO);
  if (status == VF_OK) status = vf_to_array(sum, result, sizeof *result);
  vf_release(lane), vf_release(sum), (void)call;
  return status;
}
END
build_wheel audio unrepaired
build_wheel video wheels
succeeds auditwheel repair --wheel-dir wheels unrepaired/*.whl
test -f wheels/audio_ops-*-cp311-abi3-manylinux*.whl || fail "wrong tags: $(ls wheels)"

# All of them in one process. Without its dependencies, since the old project has a pin.
succeeds "$python" -m pip install --no-deps old_ops audio_ops video_ops
cat >together.py <<'END'
import ctypes, pathlib, pickle, sys

sys.setdlopenflags(sys.getdlopenflags() | ctypes.RTLD_GLOBAL)
import viewfold, audio_ops.numpy, old_ops.numpy, video_ops.numpy

for ops in old_ops.numpy, audio_ops.numpy, video_ops.numpy:
    assert ops.rms([[17, 7], [1, 7]], axis=1).tolist() == [13, 5]
    assert pickle.loads(pickle.dumps(ops.rms)) is ops.rms
    assert "def rms(" in pathlib.Path(ops.__file__ + "i").read_text()
x = viewfold.tensor([1.0, 7.0])
assert old_ops.rms(x).item() == audio_ops.numpy.rms(x) == 5
mapped = pathlib.Path("/proc/self/maps").read_text().splitlines()
assert len({line.partition("/")[2] for line in mapped if "libviewfold" in line}) == 1
END
succeeds "$python" together.py

# A runtime that shares no symbol cannot clash with that of another release.
nm --dynamic --just-symbols "$prefix"/../*_ops/_viewfold/_native.abi3.so >symbols
grep -q PyInit__native symbols || fail "nm found no extension"
! grep '^vf' symbols || fail "a wheel shares these with other runtimes"

succeeds "$python" -m pip uninstall --yes old_ops audio_ops video_ops viewfold
test -z "$(find 'to build in' -iname '*viewfold*')" || fail "uninstalling left files behind"
rm -rf 'to build in' audio video wheels/viewfold-*

new_environment 'to use'
succeeds "$python" -m pip install audio_ops video_ops
installed=$("$python" -c 'import sysconfig; print(sysconfig.get_path("platlib"))')
succeeds env PYTHONPATH="$installed" "${TORCH_PYTHON:?}" "$repository/tests/downstream/own_wheels.py"
refuses "$python" -m mypy -c 'import audio_ops.numpy; audio_ops.numpy.trimmed_mean([1], 0.5)'
said 'Argument 2 to "trimmed_mean" has incompatible type "float"'
echo PASS
