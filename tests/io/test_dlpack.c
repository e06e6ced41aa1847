/* DLPack in and out. */
#include "support.h"

#include "io/dlpack_abi.h"

static int32_t cells[] = {0, 1, 2, 3, 4, 5, 6, 7};
static int deletions;

static void count_deletion(DLManagedTensor *managed) {
  (void)managed;
  deletions++;
}

static void count_versioned_deletion(DLManagedTensorVersioned *managed) {
  (void)managed;
  deletions++;
}

/* The first six cells as a 2 x 3 matrix. */
static DLManagedTensor matrix(void) {
  static int64_t shape[] = {2, 3};
  deletions = 0;
  return (DLManagedTensor){.dl_tensor = {.data = cells,
                                         .device = {kDLCPU, 0},
                                         .ndim = 2,
                                         .dtype = {kDLInt, 32, 1},
                                         .shape = shape},
                           .deleter = count_deletion};
}

static DLManagedTensorVersioned versioned_matrix(uint64_t flags) {
  return (DLManagedTensorVersioned){.version = {1, 9},
                                    .deleter = count_versioned_deletion,
                                    .flags = flags,
                                    .dl_tensor = matrix().dl_tensor};
}

static void null_strides_are_row_major(void **state) {
  (void)state;
  DLManagedTensor managed = matrix();
  vf_tensor *x;
  managed.deleter = NULL;
  assert_ok(vf_from_dlpack(&x, &managed));
  assert_ptr_equal(vf_data(x), cells);
  assert_ints(vf_strides(x), VF_INTS(3, 1));
  assert_values(x, 0, 1, 2, 3, 4, 5);
  vf_release(x);
}

static void offsets_and_negative_strides_are_honoured(void **state) {
  (void)state;
  DLManagedTensor managed = matrix();
  vf_tensor *x, *beyond;
  managed.dl_tensor.strides = (int64_t[]){1, -2};
  managed.dl_tensor.byte_offset = 5 * sizeof *cells;
  assert_ok(vf_from_dlpack(&x, &managed));
  assert_values(x, 5, 3, 1, 6, 4, 2);
  assert_fails(VF_ERR_SHAPE, "outside the storage of 6 elements",
               vf_as_strided(&beyond, x, VF_INTS(7), VF_INTS(1), VF_SCALAR(0)));
  vf_release(x);
}

static void scalars_need_no_shape_and_empty_tensors_no_data(void **state) {
  (void)state;
  DLManagedTensor scalar = matrix(), empty = matrix();
  vf_tensor *x, *y;
  scalar.dl_tensor.ndim = 0;
  scalar.dl_tensor.shape = NULL;
  scalar.dl_tensor.data = &cells[7];
  empty.dl_tensor.shape = (int64_t[]){3, 0};
  empty.dl_tensor.data = NULL;
  assert_ok(vf_from_dlpack(&x, &scalar));
  assert_ok(vf_from_dlpack(&y, &empty));
  assert_values(x, 7);
  assert_shape(y, VF_INTS(3, 0));
  release_all(x, y);
  assert_int_equal(deletions, 2);
}

static void the_deleter_runs_once_after_the_last_view(void **state) {
  (void)state;
  DLManagedTensorVersioned managed = versioned_matrix(0);
  DLManagedTensor *exported;
  vf_tensor *x, *row;
  assert_ok(vf_from_dlpack_versioned(&x, &managed));
  assert_ok(vf_select(&row, x, VF_AXIS(0), 1));
  assert_ok(vf_to_dlpack(&exported, row));
  release_all(x, row);
  assert_int_equal(deletions, 0);
  assert_ptr_equal((char *)exported->dl_tensor.data + exported->dl_tensor.byte_offset, &cells[3]);
  exported->deleter(exported);
  assert_int_equal(deletions, 1);
}

static void read_only_stays_so(void **state) {
  (void)state;
  DLManagedTensorVersioned managed = versioned_matrix(DLPACK_FLAG_BITMASK_READ_ONLY), *exported;
  DLManagedTensor *plain;
  vf_tensor *x;
  assert_ok(vf_from_dlpack_versioned(&x, &managed));
  assert_fails(VF_ERR_READONLY, "read-only", vf_fill_(x, VF_SCALAR(0)));
  assert_fails(VF_ERR_READONLY, "only the versioned struct", vf_to_dlpack(&plain, x));
  assert_ok(vf_to_dlpack_versioned(&exported, x));
  assert_int_equal(exported->version.major, 1);
  assert_int_equal(exported->flags, DLPACK_FLAG_BITMASK_READ_ONLY);
  exported->deleter(exported);
  vf_release(x);
}

static void every_dtype_has_its_code_and_comes_back(void **state) {
  (void)state;
  static const int codes[] = {-1, 6, 0, 0, 0, 0, 1, 1, 1, 1, 2, 4, 2, 2};
  FOR_EACH_DTYPE(dtype) {
    vf_tensor *base = counting(dtype, VF_INTS(2, 3)), *view, *back;
    DLManagedTensorVersioned *managed;
    assert_ok(vf_slice(&view, base, VF_AXIS(1), VF_NONE, VF_NONE, -2));
    assert_ok(vf_to_dlpack_versioned(&managed, view));
    assert_int_equal(managed->dl_tensor.dtype.code, codes[dtype]);
    assert_int_equal(managed->dl_tensor.dtype.bits, 8 * vf_dtype_size(dtype));
    assert_ok(vf_from_dlpack_versioned(&back, managed));
    assert_ptr_equal(vf_data(back), vf_data(view));
    assert_same(back, view);
    release_all(base, view, back);
  }
}

/* A refused import leaves the result alone, and the struct with its owner. */
#define assert_refused(status, fragment, change)                       \
  do {                                                                 \
    DLManagedTensor managed = matrix();                                \
    vf_tensor *x = NULL;                                               \
    managed.dl_tensor.change; /* NOLINT(bugprone-macro-parentheses) */ \
    assert_fails(status, fragment, vf_from_dlpack(&x, &managed));      \
    assert_true(!x && deletions == 0);                                 \
  } while (0)

static void what_cannot_be_used_is_refused(void **state) {
  (void)state;
  int64_t negative[] = {2, -1}, huge[] = {INT64_MAX, 2}, lowest[] = {INT64_MIN, 1};
  assert_refused(VF_ERR_UNSUPPORTED, "from_dlpack: the device type is 2",
                 device.device_type = kDLCUDA);
  assert_refused(VF_ERR_DTYPE, "code 5 (complex)", dtype.code = kDLComplex);
  assert_refused(VF_ERR_DTYPE, "4 bits", dtype.bits = 4);
  assert_refused(VF_ERR_DTYPE, "2 lanes", dtype.lanes = 2);
  assert_refused(VF_ERR_ARGUMENT, "not aligned to the 4 bytes of int32", byte_offset = 2);
  assert_refused(VF_ERR_ARGUMENT, "data is NULL", data = NULL);
  assert_refused(VF_ERR_ARGUMENT, "the sizes are NULL", shape = NULL);
  assert_refused(VF_ERR_SHAPE, "the rank is -1", ndim = -1);
  assert_refused(VF_ERR_SHAPE, "the rank is 65", ndim = 65);
  assert_refused(VF_ERR_SHAPE, "negative size", shape = negative);
  assert_refused(VF_ERR_SHAPE, "more than 2^63 - 1 elements", shape = huge);
  assert_refused(VF_ERR_SHAPE, "outside the address space", strides = huge);
  assert_refused(VF_ERR_SHAPE, "outside the address space", strides = lowest);
  assert_refused(VF_ERR_SHAPE, "outside the address space", byte_offset = UINT64_MAX - 3);
}

static void another_major_version_is_refused(void **state) {
  (void)state;
  DLManagedTensorVersioned managed = versioned_matrix(0);
  vf_tensor *x;
  managed.version.major = 2;
  assert_fails(VF_ERR_UNSUPPORTED, "the version is 2.9, but must be 1.x",
               vf_from_dlpack_versioned(&x, &managed));
  assert_fails(VF_ERR_ARGUMENT, "managed is NULL", vf_from_dlpack_versioned(&x, NULL));
}

static void export_drops_names_and_refuses_dims_and_devices(void **state) {
  (void)state;
  vf_tensor *named, *back, *bound, *placed;
  vf_backend *packed;
  vf_dim *i;
  DLManagedTensor *managed;
  assert_ok(vf_zeros_named(&named, VF_INT8, VF_NAMED_SIZES({"N", 2})));
  assert_ok(vf_to_dlpack(&managed, named));
  assert_ok(vf_from_dlpack(&back, managed));
  assert_false(vf_has_names(back));
  assert_ok(vf_dim_new(&i, "i", VF_UNSIZED));
  assert_ok(vf_bind(&bound, back, VF_DIMS(i)));
  assert_fails(VF_ERR_DIM_BIND, "with order first", vf_to_dlpack(&managed, bound));
  assert_ok(vf_find_backend(&packed, "packed"));
  assert_ok(vf_to_backend(&placed, back, packed));
  assert_fails(VF_ERR_UNSUPPORTED, "not on the host", vf_to_dlpack(&managed, placed));
  release_all(named, back, bound, placed);
  vf_dim_release(i);
}

static vf_status round_trip(void *tensor) {
  DLManagedTensor *managed;
  vf_tensor *back = NULL;
  vf_status status = vf_to_dlpack(&managed, tensor);
  if (status != VF_OK) return status;
  status = vf_from_dlpack(&back, managed);
  if (status != VF_OK) managed->deleter(managed);
  vf_release(back);
  return status;
}

static void a_failed_allocation_leaks_nothing(void **state) {
  (void)state;
  vf_tensor *x = counting(VF_FLOAT32, VF_INTS(3));
  assert_int_equal(fail_each_allocation(round_trip, x), 2);
  vf_release(x);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(null_strides_are_row_major),
      cmocka_unit_test(offsets_and_negative_strides_are_honoured),
      cmocka_unit_test(scalars_need_no_shape_and_empty_tensors_no_data),
      cmocka_unit_test(the_deleter_runs_once_after_the_last_view),
      cmocka_unit_test(read_only_stays_so),
      cmocka_unit_test(every_dtype_has_its_code_and_comes_back),
      cmocka_unit_test(what_cannot_be_used_is_refused),
      cmocka_unit_test(another_major_version_is_refused),
      cmocka_unit_test(export_drops_names_and_refuses_dims_and_devices),
      cmocka_unit_test(a_failed_allocation_leaks_nothing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
