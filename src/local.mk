# The runtime, from the lowest layer up. A layer includes only from those before it.

pkginclude_HEADERS += \
  src/include/viewfold/backend.h \
  src/include/viewfold/base.h \
  src/include/viewfold/closure.h \
  src/include/viewfold/core.h \
  src/include/viewfold/dims.h \
  src/include/viewfold/dlpack.h \
  src/include/viewfold/each_isa.h \
  src/include/viewfold/engine.h \
  src/include/viewfold/graph.h \
  src/include/viewfold/io.h \
  src/include/viewfold/isa.h \
  src/include/viewfold/kernel.h \
  src/include/viewfold/names.h \
  src/include/viewfold/runtime.h \
  src/include/viewfold/shape.h \
  src/include/viewfold/table.h \
  src/include/viewfold/tensor.h \
  src/include/viewfold/values.h \
  src/include/viewfold/vector.h \
  src/include/viewfold/viewfold.h

detaildir = $(pkgincludedir)/detail
detail_HEADERS = \
  src/include/viewfold/detail/axes.h \
  src/include/viewfold/detail/device_code.h \
  src/include/viewfold/detail/begin_kernels.h \
  src/include/viewfold/detail/end_kernels.h \
  src/include/viewfold/detail/instance.h \
  src/include/viewfold/detail/isa.h \
  src/include/viewfold/detail/literals_c.h \
  src/include/viewfold/detail/literals_cxx.h \
  src/include/viewfold/detail/loops.h \
  src/include/viewfold/detail/nests.h \
  src/include/viewfold/detail/one_isa.h \
  src/include/viewfold/detail/plan.h \
  src/include/viewfold/detail/prepared.h \
  src/include/viewfold/detail/scalars.h \
  src/include/viewfold/detail/subscripts_c.h \
  src/include/viewfold/detail/subscripts_cxx.h \
  src/include/viewfold/detail/vector_access.h \
  src/include/viewfold/detail/vector_dots.h \
  src/include/viewfold/detail/vector_formula.h \
  src/include/viewfold/detail/vector_loops.h \
  src/include/viewfold/detail/vector_math.h \
  src/include/viewfold/detail/vector_math_basic.h \
  src/include/viewfold/detail/vector_math_exp.h \
  src/include/viewfold/detail/vector_math_libm.h \
  src/include/viewfold/detail/vector_math_log.h \
  src/include/viewfold/detail/vector_math_polynomial.h \
  src/include/viewfold/detail/vector_math_pow.h \
  src/include/viewfold/detail/vector_math_rounding.h \
  src/include/viewfold/detail/vector_math_trig.h \
  src/include/viewfold/detail/vector_nests.h \
  src/include/viewfold/detail/vector_ops.h

include src/core/local.mk
include src/engine/local.mk
include src/views/local.mk
include src/standalone/local.mk
include src/backends/local.mk
include src/labels/local.mk
include src/api/local.mk
include src/io/local.mk
include src/testkit/local.mk
include src/ops/local.mk
include src/python/local.mk
