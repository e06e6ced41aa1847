# Schemas that have the names of stock ops and views, in the format of native_functions.yaml.

- func: swapaxes(Tensor(a) self, int axis0, int axis1) -> Tensor(a)
- func: expand(Tensor(a) self, SymInt[] size, bool hint=False) -> Tensor(a)
- func: reshape(Tensor(a) self, SymInt[] shape) -> Tensor(a)
- func: squeeze.dim(Tensor(a) self, int dim) -> Tensor(a)
- func: split.sizes(Tensor(a -> *) self, SymInt[] lengths, int dim=0) -> Tensor(a)[]
- func: argmax(Tensor self, int? dim=None, bool keepdim=False) -> Tensor
- func: count_nonzero(Tensor self, int dim) -> Tensor
- func: gather(Tensor self, int dim, Tensor index, bool hint=False) -> Tensor
- func: linalg_vecdot(Tensor x, Tensor y, int dim=-1) -> Tensor
- func: sum.dim_IntList(Tensor self, int[1]? dim, bool keepdim=False) -> Tensor
- func: topk(Tensor self, SymInt k, int dim=-1) -> (Tensor, Tensor)

# The name alone is not enough.
- func: squeeze.dims(Tensor(a) self, int[] dim) -> Tensor(a)
- func: view.dtype(Tensor(a) self, ScalarType dtype) -> Tensor(a)
- func: narrow.swapped(Tensor(a) self, int dim, int length, int start) -> Tensor(a)
- func: values(Tensor(a) self) -> Tensor(a)
- func: cross(Tensor self, Tensor other, int? dim=None) -> Tensor
- func: quantile(Tensor self, Tensor q, int dim) -> Tensor
- func: sort.alone(Tensor self, int dim) -> Tensor
- func: topk.renamed(Tensor self, int count, int dim) -> (Tensor, Tensor)
- func: flip(Tensor self, int[] dims) -> Tensor

# No stock op has this name.
- func: halve(Tensor self, int dim) -> Tensor
- func: halve_(Tensor(a!) self, int dim) -> Tensor(a!)
