/* Facts about dtypes. */
#ifndef VF_CORE_DTYPE_H
#define VF_CORE_DTYPE_H

#include "core/common.h"

#define VF_DTYPE_LIMIT (VF_FLOAT64 + 1)

/* In the order in which same_kind casting may go. */
typedef enum vf_kind { VF_KIND_BOOL, VF_KIND_UNSIGNED, VF_KIND_SIGNED, VF_KIND_FLOAT } vf_kind;

typedef struct vf_dtype_facts {
  const char *name;
  int64_t bytes;
  vf_kind kind;
} vf_dtype_facts;

#ifdef VF_STANDALONE
#define VF_DTYPES_LINKAGE static
static const vf_dtype_facts vf_dtypes[VF_DTYPE_LIMIT];
#else
#define VF_DTYPES_LINKAGE
extern const vf_dtype_facts vf_dtypes[VF_DTYPE_LIMIT];
#endif

static inline bool vf_is_dtype(vf_dtype dtype) { return dtype > VF_AUTO && dtype < VF_DTYPE_LIMIT; }

/* These three take a valid dtype. */
static inline int64_t vf_item_bytes(vf_dtype dtype) { return vf_dtypes[dtype].bytes; }
static inline vf_kind vf_kind_of(vf_dtype dtype) { return vf_dtypes[dtype].kind; }
static inline bool vf_is_float(vf_dtype dtype) { return vf_kind_of(dtype) == VF_KIND_FLOAT; }

/* The ends of an integer dtype, or of bool. */
static inline uint64_t vf_highest_of(vf_dtype dtype) {
  const int64_t bits = 8 * vf_item_bytes(dtype) - (vf_kind_of(dtype) == VF_KIND_SIGNED);
  return dtype == VF_BOOL ? 1 : UINT64_MAX >> (64 - bits);
}
static inline int64_t vf_lowest_of(vf_dtype dtype) {
  return vf_kind_of(dtype) == VF_KIND_SIGNED ? -(int64_t)vf_highest_of(dtype) - 1 : 0;
}

/* A dtype holds every integer from 0 to this one. */
static inline uint64_t vf_counts_up_to(vf_dtype dtype) {
  if (!vf_is_float(dtype)) return vf_highest_of(dtype);
  const int digits = dtype == VF_BFLOAT16 ? 8 : dtype == VF_FLOAT16 ? 11 : 24;
  return (uint64_t)1 << (dtype == VF_FLOAT64 ? 53 : digits);
}

VF_INTERNAL vf_status vf_check_dtype(vf_dtype dtype);

#endif
