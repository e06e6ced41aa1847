"""The stubs say what the package has."""

import ast
import inspect
import pathlib
import unittest

import viewfold as vf

from support import TestCase, needs_numpy


def definitions(*stubs):
    folder = pathlib.Path(vf.__file__).parent
    return [node for stub in stubs for node in ast.parse((folder / stub).read_bytes()).body]


def public(names):
    return {name for name in names if not name.startswith("_")}


def names_in(nodes):
    return public(getattr(node, "name", None) or "_" for node in nodes)


class Stubs(TestCase):
    def assertSameParameters(self, module, stub):
        first_forms = {
            node.name: node.args
            for node in reversed(definitions(stub))
            if isinstance(node, ast.FunctionDef)
        }
        self.assertGreater(len(first_forms), 80)
        for name, form in first_forms.items():
            real = list(inspect.signature(getattr(module, name)).parameters)
            if real != ["args", "kwargs"]:
                self.assertEqual([arg.arg for arg in form.args + form.kwonlyargs], real, name)

    def test_every_name_has_a_stub(self):
        nodes = definitions("__init__.pyi", "_errors.py", "_native.pyi", "_stock.pyi")
        self.assertEqual(names_in(nodes), public(dir(vf)) - {"numpy", "torch"})
        classes = {node.name: node.body for node in nodes if isinstance(node, ast.ClassDef)}
        classes["Tensor"] += classes["_Operand"] + classes["_Methods"]
        for name in ("Tensor", "DimList", "Closure"):
            self.assertEqual(names_in(classes[name]), public(dir(getattr(vf, name))))

    def test_ops_have_their_parameters(self):
        self.assertSameParameters(vf, "_stock.pyi")

    @needs_numpy
    def test_numpy_s_functions_have_theirs(self):
        from viewfold import _stock_numpy

        self.assertSameParameters(_stock_numpy, "_stock_numpy.pyi")


if __name__ == "__main__":
    unittest.main()
