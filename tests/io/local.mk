IO_TESTS = \
  tests/io/test_npy \
  tests/io/test_print
check_PROGRAMS += $(IO_TESTS)
TESTS += $(IO_TESTS) tests/io/dlpack_header.sh
EXTRA_DIST += tests/io/dlpack_header.sh

if HAVE_DLPACK
check_PROGRAMS += tests/io/test_dlpack
TESTS += tests/io/test_dlpack
tests_io_test_dlpack_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/src
endif
