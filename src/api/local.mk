libviewfold_la_SOURCES += \
  src/api/add_through.c \
  src/api/add_through.h \
  src/api/call.c \
  src/api/call.h \
  src/api/closure.c \
  src/api/closure.h \
  src/api/coerce.c \
  src/api/copy.c \
  src/api/gather.c \
  src/api/gather.h \
  src/api/gradient.c \
  src/api/gradient.h \
  src/api/index.c \
  src/api/index_backward.c \
  src/api/join.c \
  src/api/list.c \
  src/api/list.h \
  src/api/mask.c \
  src/api/mask.h \
  src/api/modules.c \
  src/api/read.c \
  src/api/replay.c \
  src/api/replay.h \
  src/api/reverse.c \
  src/api/subscripts.c \
  src/api/write.c
