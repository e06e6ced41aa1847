"""The errors of compile(). Those of the library are in errors.c."""

from ._native import Error


class CompileError(Error, RuntimeError):
    """A tool that compile() needs is missing, or has failed."""

    __module__ = "viewfold"


class DescriptionError(Error, SyntaxError):
    """A mistake in a description, at `filename` and `lineno`. Further mistakes are its notes."""

    __module__ = "viewfold"
