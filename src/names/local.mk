libviewfold_la_SOURCES += \
  src/names/dim.c \
  src/names/dim.h \
  src/names/frame.c \
  src/names/frame.h \
  src/names/labeling.c \
  src/names/labeling.h \
  src/names/labelled.h \
  src/names/labels.c \
  src/names/labels.h \
  src/names/loop.c \
  src/names/loop.h \
  src/names/named.c \
  src/names/naming.c \
  src/names/naming.h \
  src/names/op.c \
  src/names/resolve.c \
  src/names/resolve.h \
  src/names/view.c \
  src/names/write.c
