/* Status codes, messages and dtypes: what every other header builds on. */
#ifndef VIEWFOLD_BASE_H
#define VIEWFOLD_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __GNUC__
#define VF_PRINTF(format_at, arguments_at) __attribute__((format(printf, format_at, arguments_at)))
#else
#define VF_PRINTF(format_at, arguments_at)
#endif

/* VF_API marks the prototype of what the library exports, and VF_INTERNAL that of what its files
 * share. A module that stands alone defines both as static, which makes the function so. */
#ifndef VF_STANDALONE
#ifdef __GNUC__
#define VF_API __attribute__((visibility("default")))
#else
#define VF_API
#endif
#define VF_INTERNAL
#endif
#ifndef VF_API_INLINE
#define VF_API_INLINE VF_API inline
#endif

#ifdef __cplusplus
#define VF_BEGIN_DECLS extern "C" {
#define VF_END_DECLS }
#else
#define VF_BEGIN_DECLS
#define VF_END_DECLS
#endif

#define VF_MAX_RANK 64

VF_BEGIN_DECLS

typedef struct vf_tensor vf_tensor;
typedef struct vf_dim vf_dim;
typedef struct vf_backend vf_backend;

/* The running call of an op or view, as its kernel sees it. */
typedef struct vf_call vf_call;

typedef enum vf_status {
  VF_OK = 0,
  VF_ERR_AXIS = 1,
  VF_ERR_INDEX = 2,
  VF_ERR_SHAPE = 3,
  VF_ERR_DTYPE = 4,
  VF_ERR_NAME = 5,
  VF_ERR_DIM_BIND = 6,
  VF_ERR_DIM_MISMATCH = 7,
  VF_ERR_OVERLAP = 8,
  VF_ERR_READONLY = 9,
  VF_ERR_ARGUMENT = 10,
  VF_ERR_UNSUPPORTED = 11,
  VF_ERR_NOMEM = 12,
  VF_ERR_IO = 13,
  VF_ERR_FORMAT = 14,
  VF_ERR_BACKEND = 15
} vf_status;

typedef enum vf_dtype {
  VF_AUTO = 0, /* lets the op choose */
  VF_BOOL = 1,
  VF_INT8 = 2,
  VF_INT16 = 3,
  VF_INT32 = 4,
  VF_INT64 = 5,
  VF_UINT8 = 6,
  VF_UINT16 = 7,
  VF_UINT32 = 8,
  VF_UINT64 = 9,
  VF_FLOAT16 = 10,
  VF_BFLOAT16 = 11,
  VF_FLOAT32 = 12,
  VF_FLOAT64 = 13
} vf_dtype;

/* The bits of a float16 or bfloat16 element. */
typedef uint16_t vf_float16, vf_bfloat16;

/* NumPy's casting rules, from the strictest to the loosest. */
typedef enum vf_casting {
  VF_CAST_NO = 0,
  VF_CAST_EQUIV = 1,
  VF_CAST_SAFE = 2,
  VF_CAST_SAME_KIND = 3,
  VF_CAST_UNSAFE = 4
} vf_casting;

/* The release of the library, such as "2.0.0". */
VF_API const char *vf_version(void);

/* The message of this thread's last failure. It lasts until the thread's next failure. */
VF_API const char *vf_last_error(void);

/* The enumerator's own spelling, such as "VF_ERR_AXIS"; NULL for any other number. */
VF_API const char *vf_status_name(vf_status status);

/* "float32" and so on; NULL for VF_AUTO and for any other number. */
VF_API const char *vf_dtype_name(vf_dtype dtype);

/* Bytes per element; 0 where vf_dtype_name gives NULL. */
VF_API size_t vf_dtype_size(vf_dtype dtype);

VF_API vf_status vf_parse_dtype(vf_dtype *dtype, const char *name);

/* PyTorch's promote_types and, where that has no answer, NumPy's. VF_AUTO yields to the other. */
VF_API vf_dtype vf_promote_dtypes(vf_dtype a, vf_dtype b);

VF_API bool vf_can_cast(vf_dtype from, vf_dtype to, vf_casting casting);

VF_END_DECLS

#endif
