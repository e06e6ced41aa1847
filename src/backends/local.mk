libviewfold_la_SOURCES += \
  src/backends/builtin.h \
  src/backends/device/buffer.c \
  src/backends/device/buffer.h \
  src/backends/device/device.c \
  src/backends/device/device.h \
  src/backends/device/op.c \
  src/backends/device/op.h \
  src/backends/device/place.c \
  src/backends/device/read.c \
  src/backends/device/read.h \
  src/backends/device/replay.c \
  src/backends/device/replay.h \
  src/backends/device/route.c \
  src/backends/device/route.h \
  src/backends/device/transfer.c \
  src/backends/device/transfer.h \
  src/backends/device/write.c \
  src/backends/device/write.h \
  src/backends/find.c \
  src/backends/meta.c \
  src/backends/packed.c \
  src/backends/place.h \
  src/backends/placed.c \
  src/backends/placed.h \
  src/backends/sparse.c
