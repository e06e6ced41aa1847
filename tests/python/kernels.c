/* The kernels of probe.lua. */
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "probe_kernels.h"

typedef struct shown {
  char text[64];
} shown;

static shown show(vf_scalar value) {
  shown s = {"none"};
  if (value.kind == VF_SCALAR_FLOAT) (void)snprintf(s.text, sizeof s.text, "float %g", value.real);
  if (value.kind == VF_SCALAR_UINT)
    (void)snprintf(s.text, sizeof s.text, "uint %" PRIu64, value.large);
  if (value.kind == VF_SCALAR_INT)
    (void)snprintf(s.text, sizeof s.text, "int %" PRId64, value.integer);
  if (value.kind == VF_SCALAR_BOOL)
    (void)snprintf(s.text, sizeof s.text, "bool %" PRId64, value.integer);
  return s;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is generated
vf_status probe_report_float64(vf_call *call, double *result, const double *x, int64_t n,
                               int64_t count, double ratio, bool flag, const char *label,
                               vf_scalar limit, vf_scalar scale, vf_scalar amount, vf_ints steps,
                               vf_floats weights) {
  (void)result, (void)x, (void)n;
  int64_t total = 0;
  for (int64_t i = 0; i < steps.count; i++) total += steps.items[i];
  double weight = 0;
  for (int64_t i = 0; i < weights.count; i++) weight += weights.items[i];
  return vf_fail(call, VF_ERR_BACKEND,
                 "%" PRId64 "|%g|%d|%s|%s|%s|%s|%" PRId64 " summing to %" PRId64 "|%g", count,
                 ratio, flag, label, show(limit).text, show(scale).text, show(amount).text,
                 steps.count, total, weight);
}

vf_status probe_ends_float64(vf_call *call, double *first, double *last, const double *x,
                             int64_t n) {
  (void)call;
  *first = x[0];
  *last = x[n - 1];
  return VF_OK;
}

vf_status probe_converse_float64(vf_call *call, double *result, const double *x, int64_t n,
                                 int64_t question, int64_t answer, int64_t milliseconds) {
  (void)x, (void)n;
  if (write((int)question, "?", 1) != 1) return vf_fail(call, VF_ERR_IO, "nobody listens");
  *result = poll(&(struct pollfd){.fd = (int)answer, .events = POLLIN}, 1, (int)milliseconds);
  return VF_OK;
}

vf_status probe_backwards_geometry(vf_call *call, vf_geometry *g, int64_t dim) {
  return vf_geometry_slice(call, g, dim, g->sizes[dim] - 1, g->sizes[dim], -1);
}

vf_status probe_padded_shape(vf_call *call, vf_geometry *g, const vf_tensor *self) {
  (void)call;
  g->sizes[0] += vf_size(self, 0) == 7;
  return VF_OK;
}

vf_status probe_padded_kernel(vf_call *call, vf_tensor *result, const vf_tensor *self) {
  (void)call, (void)self;
  return vf_fill_(result, VF_SCALAR(0));
}

vf_status probe_misdescribed_shape(vf_call *call, vf_geometry *g, const vf_tensor *self) {
  return probe_padded_shape(call, g, self);
}

vf_status probe_misdescribed_kernel(vf_call *call, vf_tensor *result, const vf_tensor *self) {
  return probe_padded_kernel(call, result, self);
}
