libviewfold_la_SOURCES += \
  src/strided/array.c \
  src/strided/array.h \
  src/strided/convert.c \
  src/strided/convert.h \
  src/strided/convert_loops.h \
  src/strided/half.h \
  src/strided/move.c \
  src/strided/move.h \
  src/strided/transpose.c \
  src/strided/transpose.h \
  src/strided/transpose_loops.h \
  src/strided/walk.c \
  src/strided/walk.h
