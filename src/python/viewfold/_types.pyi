# The types that generated stubs use. They say `_t.Any`, since an op may have any plain name.

from collections.abc import Sequence as Sequence
from typing import Any as Any
from typing import NamedTuple as NamedTuple
from typing import Protocol, SupportsFloat, SupportsIndex, TypeAlias
from typing import overload as overload

from ._native import Dim, DimList
from ._native import Tensor as Tensor

class ForeignDType(Protocol):
    @property
    def itemsize(self) -> int: ...

class SupportsDLPack(Protocol):
    def __dlpack__(self) -> Any: ...

DType: TypeAlias = str | type | ForeignDType
Int: TypeAlias = SupportsIndex
Ints: TypeAlias = Int | Sequence[Int]
Floats: TypeAlias = SupportsFloat | Sequence[SupportsFloat]
Axis: TypeAlias = Int | str | Dim
Axes: TypeAlias = Axis | DimList | Sequence[Axis | DimList]
TensorLike: TypeAlias = Tensor | Dim | SupportsDLPack
Operand: TypeAlias = TensorLike | SupportsFloat
