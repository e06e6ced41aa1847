# Invented ops, in the format of PyTorch's native_functions.yaml.

- func: spread(Tensor self, int[1]? dim=None, *, Scalar? bias=None, bool keepdim=False) -> Tensor
  variants: function, method
  dispatch:
    func: not this one
  tags: [func, core]

- func: spread.out(Tensor self, int[1]? dim=None, *, Tensor(a!) out) -> Tensor(a!)

- func: rank_at.dim(Tensor self, SymInt n, int dim=-1, bool keepdim=False) -> (Tensor values, Tensor indices)

- func: lowest(Tensor self, int[1] dim=[], bool keepdim=False) -> Tensor

- variants: method
  func: ramp_(Tensor(a!) self, int dim, *, ScalarType? dtype=None) -> Tensor(a!)

- func: >-
    ramp(Tensor self, int dim,
    *, ScalarType? dtype=None) -> Tensor

- func: _pick(Tensor input, int dim, Tensor index, str how='a, "b" ]]') -> (Tensor, Tensor)

- func: whirl(Tensor self, int[2] steps=1, int[] dims=[0,1]) -> Tensor

- func: planes(Tensor self, int[2] dim=[-2,-1], bool keepdim=True) -> Tensor

- func: stripes(Tensor(a -> *) self, int count, int dim=0) -> Tensor(a)[]

- func: mirror(Tensor(a) self, int dim0, SymInt? start=None, bool new=False) -> Tensor(a)

- func: mirror_(Tensor(a!) self, int dim0, SymInt? start=None, bool new=False) -> Tensor(a!)

- func: tilt(Tensor self, Tensor other, int? dim=None) -> Tensor g

- func: top_backward(Tensor grad, int dim, SymInt[] sizes, bool keepdim) -> Tensor

- func: like(Tensor(a) self, Tensor other) -> Tensor(a)

- func: glue(Tensor[] parts, int dim=0) -> Tensor

- func: noise(Tensor self, int dim, *, Generator? generator=None) -> Tensor

- func: extent(Tensor self, int dim) -> int

- func: blur(Tensor self) -> Tensor

- func: now() -> ()
