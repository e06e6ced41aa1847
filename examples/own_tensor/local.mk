# Wrappers and closures for a tensor library whose memory is on a device. It links without the library.

EXTRA_DIST += examples/own_tensor/dsp.lua

if HAVE_GENERATOR
PLAIN_MODULES += examples/own_tensor/dsp

check_PROGRAMS += examples/own_tensor/frames
TESTS += examples/own_tensor/frames
examples_own_tensor_frames_SOURCES = \
  examples/own_tensor/device.c examples/own_tensor/device.h \
  examples/own_tensor/main.c \
  examples/own_tensor/tensor.c examples/own_tensor/tensor.h
nodist_examples_own_tensor_frames_SOURCES = examples/own_tensor/dsp.c
examples_own_tensor_frames_CPPFLAGS = -Iexamples/own_tensor -I$(srcdir)/examples/own_tensor
examples_own_tensor_frames_LDADD =
$(examples_own_tensor_frames_OBJECTS): | examples/own_tensor/dsp.h
endif
