if HAVE_DLPACK
check_PROGRAMS += tests/dlpack/test_dlpack
TESTS += tests/dlpack/test_dlpack
tests_dlpack_test_dlpack_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/src
endif
