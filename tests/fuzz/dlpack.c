/* DLPack import. A producer is trusted for its memory alone: any other field may be nonsense. */
#include <math.h>

#include "harness.h"
#include "io/dlpack_abi.h"

enum { MEMORY_BYTES = 4096, MOST_AXES = VF_MAX_RANK + 2 };

typedef struct producer {
  int64_t sizes[MOST_AXES], strides[MOST_AXES];
  _Alignas(64) char memory[MEMORY_BYTES];
} producer;

static int deletions;

static void delete_plain(DLManagedTensor *managed) { deletions += managed != NULL; }
static void delete_versioned(DLManagedTensorVersioned *managed) { deletions += managed != NULL; }

static DLTensor take_description(input *in, producer *p) {
  static const uint8_t widths[] = {32, 8, 16, 64, 128, 1, 0, 24};
  DLTensor t = {.shape = take_rarely(in) ? NULL : p->sizes};
  t.strides = take_below(in, 2) ? p->strides : NULL;
  t.data = take_rarely(in) ? NULL : p->memory + MEMORY_BYTES / 2 + take_rarely(in);
  t.byte_offset = take_below(in, 2) ? (uint64_t)take_integer(in) : 0;
  t.device.device_type = take_rarely(in) ? (DLDeviceType)take_below(in, 16) : kDLCPU;
  t.dtype.code = take_below(in, 8);
  t.dtype.bits = take_one_of(in, widths);
  t.dtype.lanes = take_rarely(in) ? take_byte(in) : 1;
  t.ndim = take_rarely(in) ? take_below(in, MOST_AXES + 2) - 1 : take_below(in, 5);
  for (int i = 0; i < t.ndim; i++) {
    p->sizes[i] = take_integer(in);
    p->strides[i] = take_integer(in);
  }
  return t;
}

/* Whether the producer told the truth, so that the elements may be read. */
static bool lies_within(const vf_tensor *x, const producer *p) {
  const double bytes = (double)vf_dtype_size(vf_dtype_of(x));
  const uintptr_t first = (uintptr_t)vf_data(x) - (uintptr_t)p->memory;
  double reach = bytes;
  for (int i = 0; i < vf_rank(x); i++)
    reach += bytes * (double)(vf_size(x, i) - 1) * fabs((double)vf_stride(x, i));
  return vf_numel(x) == 0 || ((double)first >= reach && (double)first + reach <= MEMORY_BYTES);
}

static void export_and_import(const vf_tensor *x, const producer *p) {
  DLManagedTensorVersioned *exported;
  vf_tensor *again;
  REQUIRE(vf_to_dlpack_versioned(&exported, x) == VF_OK);
  REQUIRE(vf_from_dlpack_versioned(&again, exported) == VF_OK);
  REQUIRE(vf_numel(x) == 0 || vf_data(again) == vf_data(x));
  REQUIRE(vf_is_readonly(again) == vf_is_readonly(x));
  if (lies_within(x, p) && vf_numel(x) <= MEMORY_BYTES) require_alike(again, x, 0);
  vf_release(again);
}

void fuzz(input *in) {
  static producer p;
  const DLTensor t = take_description(in, &p);
  const bool has_deleter = !take_rarely(in);
  DLManagedTensor plain = {.dl_tensor = t, .deleter = has_deleter ? delete_plain : NULL};
  DLManagedTensorVersioned versioned = {.version.major = take_rarely(in) ? take_byte(in) : 1,
                                        .deleter = has_deleter ? delete_versioned : NULL,
                                        .dl_tensor = t};
  versioned.flags = take_byte(in);

  vf_tensor *x = NULL;
  deletions = 0;
  const bool imported = succeeded(take_below(in, 2) ? vf_from_dlpack_versioned(&x, &versioned)
                                                    : vf_from_dlpack(&x, &plain));
  if (imported) export_and_import(x, &p);
  REQUIRE(deletions == 0 && imported == (x != NULL));
  vf_release(x);
  REQUIRE(deletions == (imported && has_deleter));
}
