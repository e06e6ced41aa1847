libviewfold_la_SOURCES += \
  src/io/excerpt.c src/io/excerpt.h \
  src/io/file.c src/io/file.h \
  src/io/npy_header.c src/io/npy_header.h \
  src/io/npy_load.c \
  src/io/npy_save.c \
  src/io/print.c

if HAVE_DLPACK
libviewfold_la_SOURCES += src/io/dlpack.c src/io/dlpack_abi.h
else
libviewfold_la_SOURCES += src/io/dlpack_absent.c
endif
