# A module that stands alone has all of these but library/.

libviewfold_la_SOURCES += \
  src/engine/arguments.c \
  src/engine/dtypes.c \
  src/engine/execute.c \
  src/engine/execute.h \
  src/engine/integers.c \
  src/engine/lane.c \
  src/engine/layout.c \
  src/engine/layout.h \
  src/engine/lengths.c \
  src/engine/library/backward.c \
  src/engine/library/backward.h \
  src/engine/library/prepared.c \
  src/engine/library/table.c \
  src/engine/nests/brackets.c \
  src/engine/nests/brackets.h \
  src/engine/nests/lengths.c \
  src/engine/nests/lengths.h \
  src/engine/nests/parts.c \
  src/engine/nests/run.c \
  src/engine/nests/tensors.c \
  src/engine/nests/tensors.h \
  src/engine/plan.c \
  src/engine/plan.h \
  src/engine/positions.c \
  src/engine/request.c \
  src/engine/request.h \
  src/engine/sums.c \
  src/engine/vector/kept.c \
  src/engine/vector/kept.h \
  src/engine/vector/passes.c \
  src/engine/vector/passes.h \
  src/engine/vector/range.h \
  src/engine/vector/run.c \
  src/engine/vector/schedule.c \
  src/engine/vector/schedule.h \
  src/engine/vector/small.c \
  src/engine/vector/small.h \
  src/engine/vector/stage.c \
  src/engine/vector/stage.h \
  src/engine/visit.c \
  src/engine/whole.c
