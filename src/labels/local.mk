libviewfold_la_SOURCES += \
  src/labels/dim.c \
  src/labels/dim.h \
  src/labels/draft.c \
  src/labels/draft.h \
  src/labels/expand.c \
  src/labels/frame.c \
  src/labels/frame.h \
  src/labels/labeling.c \
  src/labels/labeling.h \
  src/labels/labelled.h \
  src/labels/labels.c \
  src/labels/labels.h \
  src/labels/list.c \
  src/labels/list.h \
  src/labels/loop.c \
  src/labels/loop.h \
  src/labels/named.c \
  src/labels/naming.c \
  src/labels/naming.h \
  src/labels/op.c \
  src/labels/order.c \
  src/labels/rename.c \
  src/labels/resolve.c \
  src/labels/resolve.h \
  src/labels/split.c \
  src/labels/view.c \
  src/labels/write.c
