/* The exported copies of the public inline functions, and the version. */
#include <viewfold/values.h>

extern inline vf_axis vf_axis_at(int64_t position);
extern inline vf_axis vf_axis_named(const char *name);
extern inline vf_axis vf_axis_bound(const vf_dim *dim);
extern inline vf_axis vf_axis_flatten(void);
extern inline vf_axes vf_axes_of(const vf_axis *items, int64_t count);
extern inline vf_ints vf_ints_of(const int64_t *items, int64_t count);
extern inline vf_floats vf_floats_of(const double *items, int64_t count);
extern inline vf_scalar vf_scalar_none(void);
extern inline vf_scalar vf_scalar_bool(bool value);
extern inline vf_scalar vf_scalar_int(int64_t value);
extern inline vf_scalar vf_scalar_uint(uint64_t value);
extern inline vf_scalar vf_scalar_float(double value);

const char *vf_version(void) { return PACKAGE_VERSION; }
