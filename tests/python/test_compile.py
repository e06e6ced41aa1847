"""compile(): its functions, its errors, its cache and its pickles."""

import copy
import importlib.util
import itertools
import os
import pickle
import random
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import viewfold as vf
from viewfold import _cache, _source, _tools

from support import TestCase, needs_dlpack, needs_numpy, needs_probe, np

needs_torch = unittest.skipUnless(importlib.util.find_spec("torch"), "PyTorch is not installed")


def scaling(factor, fields=""):
    return f"""module {{ prefix = "mine" }}
op "scaled" {{
  doc = "A multiple of the sum of squares.", dtypes = {{ "float64" }}, {fields}
  formula = "{factor} * sum(self^2)",
}}
"""


def call(module):
    return module.scaled(vf.tensor([1.0, 2.0])).item()


@needs_probe
class CompileCase(TestCase):
    """Each test has an empty cache, and a compiler that notes its runs and does not optimise."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="a b ")))
        self.cache = self.folder / "viewfold-compiled"
        self.compiler = shlex.join(_tools.find_compiler())
        self.write_compiler()
        settings = {"XDG_CACHE_HOME": str(self.folder), "CC": shlex.quote(str(self.folder / "cc"))}
        self.enterContext(mock.patch.dict(os.environ, settings))

    def write_compiler(self, afterwards=""):
        log = shlex.quote(str(self.folder / "runs"))
        script = f'#!/bin/sh\necho >>{log}\n{self.compiler} "$@" -O0 || exit\n{afterwards}\n'
        (self.folder / "cc").write_text(script)
        (self.folder / "cc").chmod(0o700)

    def runs(self):
        return len((self.folder / "runs").read_text())

    def start(self, code="print(vf.compile(text).scaled(vf.tensor([1.0, 2.0])).item())", **changes):
        program = f"import pickle, sys, viewfold as vf\ntext = {scaling(2)!r}\n{code}"
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        return subprocess.Popen([sys.executable, "-c", program], env=os.environ | changes, **pipes)

    def assertPrints(self, process, wanted=b"10.0", given=None):
        printed, complaint = process.communicate(given)
        self.assertEqual(printed.strip(), wanted, complaint.decode())
        return complaint.decode()


class Functions(CompileCase):
    def test_an_edit_gives_the_new_op_and_leaves_the_old(self):
        old, new = vf.compile(scaling(3)), vf.compile(scaling(4))
        self.assertEqual((call(old), call(new)), (15, 20))
        self.assertIs(vf.compile(scaling(3)), old)
        self.assertEqual(self.runs(), 2)

    def test_a_path_follows_the_headers_that_it_names(self):
        path = self.folder / "math.lua"
        path.write_text("""module { prefix = "mine" }
            pointwise "scaled" { doc = "Scales.", dtypes = { "float64" }, header = "in/a.h" }""")
        (self.folder / "in").mkdir()
        (self.folder / "in/a.h").write_text(
            '#include "b.h"\n'
            "VF_INLINE vf_vec VF_FN(scaled)(vf_vec x, vf_context c) { return x * FACTOR; }\n"
        )
        for factor in 2, 3:
            (self.folder / "in/b.h").write_text(f"#define FACTOR {factor}\n")
            self.assertHolds(vf.compile(path).scaled(vf.tensor([1.0])), [factor])

    def test_one_instruction_set_serves_every_size(self):
        mine = vf.compile("""module { prefix = "mine" }
            op "sum" { doc = "A fold.", dtypes = { "float32" }, formula = "sum(self)" }
            op "cumsum" { doc = "A scan.", dtypes = { "float32" }, reduce = false,
                          single_dim = true, formula = [[total = total[index - 1, else 0] + self
                                                         result = total]] }""")
        draw = random.Random(1).randrange
        for rows, columns in itertools.product((1, 2, 3, 5, 9, 17, 70), repeat=2):
            x = vf.tensor([[draw(99) for _ in range(columns)] for _ in range(rows)], "float32")
            for name, dim in itertools.product(("sum", "cumsum"), (0, 1)):
                self.assertHolds(getattr(mine, name)(x, dim), getattr(vf, name)(x, dim).tolist())
        [library] = self.cache.iterdir()
        sets = [
            name
            for name in ("baseline", "avx2", "avx512")
            if f"loops_float32_{name}".encode() in library.read_bytes()
        ]
        self.assertEqual(sets, [("baseline", "avx2", "avx512")[vf._native._isa()]])

    @needs_numpy
    def test_numpy_s_functions_pickle_into_a_process_with_an_empty_cache(self):
        import viewfold.numpy

        mine = viewfold.numpy.compile(scaling(5))
        np.testing.assert_array_equal(mine.scaled([[1, 2]], axis=1), [25])
        self.assertIs(pickle.loads(pickle.dumps(mine.scaled)), mine.scaled)
        self.assertIs(copy.deepcopy(mine), mine)
        shutil.rmtree(self.cache)
        worker = self.start("print(pickle.load(sys.stdin.buffer)([[1, 2]], axis=0))")
        self.assertPrints(worker, b"[ 5. 20.]", pickle.dumps(mine.scaled))

    @needs_torch
    @needs_dlpack
    def test_pytorch_takes_an_edit_and_pickles_the_op(self):
        import torch
        import viewfold.torch

        x = torch.tensor([1.0, 2.0], dtype=torch.float64, requires_grad=True)
        modules = {f: viewfold.torch.compile(scaling(f, "backward = true,")) for f in (6, 7)}

        @torch.compile(backend="aot_eager", fullgraph=True)
        def loss(mine, x):
            return mine.scaled(x)

        for factor, mine in modules.items():
            for y in mine.scaled(x), loss(mine, x):
                self.assertEqual(torch.autograd.grad(y, x)[0].tolist(), [2 * factor, 4 * factor])
        worker = self.start("op, x = pickle.load(sys.stdin.buffer); print(op(x).item())")
        self.assertPrints(worker, b"30.0", pickle.dumps((modules[6].scaled, x)))


class Mistakes(CompileCase):
    def test_each_mistake_has_its_line(self):
        text = scaling("3 * slef") + 'op "bare" { formula = "sum(self)" }\n'
        path = self.folder / "ops.lua"
        path.write_text(text)
        for given, name in (text, "<text>"), (path, str(path)):
            with self.assertRaises(vf.DescriptionError) as caught:
                vf.compile(given)
            error = pickle.loads(pickle.dumps(caught.exception))
            self.assertEqual((error.filename, error.lineno), (name, 4))
            self.assertIn("slef", error.msg)
            self.assertEqual(error.text, text.splitlines()[3])
            self.assertIn('line 6: op "bare": the field doc is required', error.__notes__)
        self.assertEqual(list(self.cache.iterdir()), [])

    def test_what_is_no_description(self):
        with self.assertRefused(vf.ArgumentError, "pass Path('ops.lua')"):
            vf.compile("ops.lua")
        with self.assertRefused(vf.ArgumentError, "of type bytes, but must be a str or a Path"):
            vf.compile(b"")
        with self.assertRefused(vf.DescriptionError, "there is no module"):
            vf.compile("")

    def test_a_kernel_that_is_in_a_c_file(self):
        with self.assertRefused(vf.CompileError, "mine_by_hand"):
            vf.compile('module { prefix = "mine" } view "by_hand" { doc = "No formula." }')
        self.assertEqual(list(self.cache.iterdir()), [])

    def test_missing_tools_come_with_the_command_that_installs_them(self):
        """The command is as in a wheel, which looks for Lua and m4 on PATH."""
        command, includes = _tools.find_installation()
        script = command.read_text()
        lua = next(line[5:-1] for line in script.splitlines() if line.startswith("lua='"))
        lua = shutil.which(lua) or shutil.which("lua5.4")
        tools = self.folder / "tools"
        tools.mkdir()
        (tools / "viewfold").write_text(
            script.replace("script=$(", "lua=lua m4=m4\nscript=$(", 1).replace(
                '"$0"', shlex.quote(str(command))
            )
        )
        (tools / "viewfold").chmod(0o700)
        (tools / "readlink").symlink_to(shutil.which("readlink"))
        found = (tools / "viewfold", includes)
        self.enterContext(mock.patch.object(_tools, "find_installation", return_value=found))
        os.environ.update(PATH=str(tools), CC="", VIEWFOLD_M4="")
        everything = "apt-get install gcc libc6-dev lua5.4 lua-argparse lua-filesystem m4"
        with self.assertRefused(vf.CompileError, everything):
            vf.compile(scaling(8))
        for name in "lua", "cc", "dnf":
            (tools / name).symlink_to(lua)
        with self.assertRefused(vf.CompileError, "find GNU m4. Run:\n    sudo dnf install m4"):
            vf.compile(scaling(8))
        os.environ["CC"] = "absent-cc"
        with self.assertRefused(vf.CompileError, "CC is 'absent-cc', which cannot be found"):
            vf.compile(scaling(8))


class Cache(CompileCase):
    def test_a_second_process_needs_no_tool(self):
        self.assertPrints(self.start())
        self.assertPrints(self.start())
        self.assertPrints(self.start(PATH="", CC=""))
        self.assertEqual(self.runs(), 1)
        self.assertEqual(self.cache.stat().st_mode & 0o777, 0o700)

    def test_another_compiler_release_or_processor_builds_again(self):
        self.assertPrints(self.start())
        self.write_compiler("# A newer one.")
        self.assertPrints(self.start())
        compiles = "print(vf.compile(text).__name__)"
        self.assertPrints(self.start(f"vf._native.__version__ = '99'; {compiles}"), b"mine")
        self.assertEqual(self.runs(), 3)
        self.assertPrints(self.start(VIEWFOLD_ISA="baseline"))
        self.assertEqual(self.runs(), 4 if vf._native._isa() else 3)

    def test_processes_fill_it_at_once(self):
        """No compiler ends before all three have started."""
        log = shlex.quote(str(self.folder / "runs"))
        self.write_compiler(
            f"for i in $(seq 600); do [ $(wc -l <{log}) = 3 ] && break; sleep 0.1; done"
        )
        for process in [self.start() for _ in range(3)]:
            self.assertPrints(process)
        self.assertEqual((self.runs(), len(list(self.cache.iterdir()))), (3, 1))

    def test_a_killed_build_leaves_no_entry_and_is_cleared_away(self):
        self.write_compiler('[ -z "$DIE" ] || { echo half >viewfold_compiled.so; kill -9 $PPID; }')
        killed = self.start(DIE="yes")
        self.assertPrints(killed, b"")
        self.assertEqual(killed.returncode, -signal.SIGKILL)
        [leftover] = self.cache.iterdir()
        os.utime(leftover, (0, 0))
        self.assertPrints(self.start())
        self.assertEqual([path.suffix for path in self.cache.iterdir()], [".so"])

    def test_a_damaged_entry_is_built_again(self):
        self.assertPrints(self.start())
        [entry] = self.cache.iterdir()
        entry.write_bytes(b"")
        self.assertPrints(self.start())
        self.assertEqual(self.runs(), 2)

    def test_a_cache_that_others_can_reach_is_not_used(self):
        self.assertPrints(self.start())
        self.cache.chmod(0o770)
        self.assertIn("have the mode 700", self.assertPrints(self.start()))
        self.assertEqual(self.runs(), 2)
        self.cache.chmod(0o700)
        with mock.patch("os.geteuid", return_value=os.geteuid() + 1):
            with self.assertWarnsRegex(RuntimeWarning, "must belong to you"):
                _cache.open_library(_source.read_source(scaling(2)))
        self.assertEqual(self.runs(), 3)


if __name__ == "__main__":
    unittest.main()
