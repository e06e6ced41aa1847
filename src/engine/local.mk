libviewfold_la_SOURCES += \
  src/engine/arguments.c \
  src/engine/arguments.h \
  src/engine/dtypes.c \
  src/engine/dtypes.h \
  src/engine/execute.c \
  src/engine/execute.h \
  src/engine/fold/fold.c \
  src/engine/fold/passes.c \
  src/engine/fold/passes.h \
  src/engine/fold/range.h \
  src/engine/fold/schedule.c \
  src/engine/fold/schedule.h \
  src/engine/fold/small.c \
  src/engine/fold/small.h \
  src/engine/lane.c \
  src/engine/layout.c \
  src/engine/layout.h \
  src/engine/plan.c \
  src/engine/plan.h \
  src/engine/pointwise.c \
  src/engine/stage.c \
  src/engine/stage.h \
  src/engine/table.c \
  src/engine/tiles.c \
  src/engine/whole.c
