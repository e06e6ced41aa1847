libviewfold_la_SOURCES += \
  src/base/call.c \
  src/base/call.h \
  src/base/common.h \
  src/base/dtype.c \
  src/base/dtype.h \
  src/base/error.c \
  src/base/error.h \
  src/base/isa.c \
  src/base/isa.h \
  src/base/memory.c \
  src/base/memory.h \
  src/base/parallel.c \
  src/base/parallel.h \
  src/base/text.c \
  src/base/text.h \
  src/base/values.c
