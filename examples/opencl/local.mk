EXTRA_DIST += tests/backends/opencl.sh

if HAVE_OPENCL
check_PROGRAMS += examples/opencl/opencl
TESTS += tests/backends/opencl.sh
examples_opencl_opencl_SOURCES = examples/opencl/main.c examples/opencl/opencl.c examples/opencl/opencl.h
examples_opencl_opencl_CPPFLAGS = $(PUBLIC_CPPFLAGS) $(OPENCL_CFLAGS)
examples_opencl_opencl_LDADD = libviewfold.la $(OPENCL_LIBS)
endif
