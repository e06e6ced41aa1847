#include "reference.h"

static bool is_float(vf_dtype dtype) { return dtype >= VF_FLOAT16; }

vf_dtype dtype_by_rule(dtype_rule rule, vf_dtype input) {
  if (rule == TRUTH) return VF_BOOL;
  if (rule == POSITION) return VF_INT64;
  if (rule == SAME || is_float(input)) return input;
  if (rule == FLOATED) return VF_FLOAT64;
  return input == VF_UINT64 ? VF_UINT64 : VF_INT64;
}

static answer wrapped(uint64_t bits, vf_dtype dtype) {
  return (answer){{dtype == VF_UINT64 ? (number)bits : (number)(int64_t)bits}, 0};
}

static answer dot(lane l, bool skip_nan, bool average) {
  number total = 0, scale = 0, count = 0;
  uint64_t bits = 0;
  for (int64_t i = 0; i < l.n; i++) {
    const number factor = l.other ? l.other[i] : 1;
    if (skip_nan && isnan(l.x[i])) continue;
    if (!is_float(l.dtype)) bits += bits_of(l.x[i]) * bits_of(factor);
    total += l.x[i] * factor;
    scale += fabsl(l.x[i] * factor);
    count++;
  }
  if (!is_float(l.dtype)) return wrapped(bits, l.dtype);
  return average ? (answer){{total / count}, scale / count} : (answer){{total}, scale};
}

static answer sum(lane l) { return dot(l, false, false); }
static answer nansum(lane l) { return dot(l, true, false); }
static answer mean(lane l) { return dot(l, false, true); }
static answer nanmean(lane l) { return dot(l, true, true); }

static answer prod(lane l) {
  number product = 1;
  uint64_t bits = 1;
  for (int64_t i = 0; i < l.n; i++) {
    if (!is_float(l.dtype)) bits *= bits_of(l.x[i]);
    product *= l.x[i];
  }
  return is_float(l.dtype) ? (answer){{product}, fabsl(product) * l.n} : wrapped(bits, l.dtype);
}

static answer count_nonzero(lane l) {
  number count = 0;
  for (int64_t i = 0; i < l.n; i++) count += l.x[i] != 0;
  return (answer){{count}, 0};
}

static answer all(lane l) { return (answer){{count_nonzero(l).results[0] == l.n}, 0}; }
static answer any(lane l) { return (answer){{count_nonzero(l).results[0] > 0}, 0}; }

static answer extreme(lane l, int sign, bool last) {
  int64_t best = 0;
  for (int64_t i = 1; i < l.n; i++) {
    const number a = sign * l.x[i], b = sign * l.x[best];
    const bool tie = a == b || (isnan(a) && isnan(b));
    if (tie ? last : isnan(a) || a > b) best = i;
  }
  return (answer){{l.x[best], best}, 0};
}

static answer max(lane l) { return extreme(l, 1, false); }
static answer min(lane l) { return extreme(l, -1, false); }
static answer cummax(lane l) { return extreme(l, 1, true); }
static answer cummin(lane l) { return extreme(l, -1, true); }
static answer argmax(lane l) { return (answer){{max(l).results[1]}, 0}; }
static answer argmin(lane l) { return (answer){{min(l).results[1]}, 0}; }
static answer aminmax(lane l) { return (answer){{min(l).results[0], max(l).results[0]}, 0}; }

/* Integers are rounded to float64 on their way in. */
static answer var(lane l) {
  number centre = 0, squares = 0;
  for (int64_t i = 0; i < l.n; i++) centre += (double)l.x[i];
  centre /= l.n;
  for (int64_t i = 0; i < l.n; i++)
    squares += ((double)l.x[i] - centre) * ((double)l.x[i] - centre);
  const number variance = l.n ? squares / fmaxl((double)l.n - l.correction, 0) : NAN;
  return (answer){{variance}, 2 * variance};
}

static answer std(lane l) {
  const number root = sqrtl(var(l).results[0]);
  return (answer){{root}, 2 * root};
}

static number sum_of_exponentials(lane l, double peak) {
  number total = 0;
  for (int64_t i = 0; i < l.n; i++) total += exp((double)l.x[i] - peak);
  return total;
}

static answer logsumexp(lane l) {
  const double peak = l.n ? (double)max(l).results[0] : -INFINITY;
  if (!isfinite(peak)) return (answer){{peak}, 0};
  return (answer){{peak + logl(sum_of_exponentials(l, peak))}, fabs(peak) + 1};
}

/* The exponent is rounded, so the error grows with the distance from the peak. */
static answer softmax(lane l) {
  const double peak = (double)max(l).results[0], below = (double)*l.other - peak;
  const number share = exp(below) / sum_of_exponentials(l, peak);
  return (answer){{share}, share > 0 ? share * (1 - below) : 0};
}

#define LONG 40000
/* A product of this many awkward values stays within float64. */
#define FACTORS 140

const twin twins[] = {
    {"sum", sum, WIDENED, REDUCES, false, LONG},
    {"nansum", nansum, WIDENED, REDUCES, false, LONG},
    {"vecdot", sum, WIDENED, REDUCES, false, LONG},
    {"mean", mean, FLOATED, REDUCES, false, LONG},
    {"nanmean", nanmean, FLOATED, REDUCES, false, LONG},
    {"prod", prod, WIDENED, REDUCES, false, FACTORS},
    {"all", all, TRUTH, REDUCES, false, LONG},
    {"any", any, TRUTH, REDUCES, false, LONG},
    {"count_nonzero", count_nonzero, POSITION, REDUCES, false, LONG},
    {"amax", max, SAME, REDUCES, true, LONG},
    {"amin", min, SAME, REDUCES, true, LONG},
    {"aminmax", aminmax, SAME, REDUCES, true, LONG},
    {"max", max, SAME, REDUCES, true, LONG},
    {"min", min, SAME, REDUCES, true, LONG},
    {"argmax", argmax, POSITION, REDUCES, true, LONG},
    {"argmin", argmin, POSITION, REDUCES, true, LONG},
    {"var", var, FLOATED, REDUCES, false, LONG},
    {"std", std, FLOATED, REDUCES, false, LONG},
    {"logsumexp", logsumexp, FLOATED, REDUCES, false, LONG},
    {"cumsum", sum, WIDENED, SCANS, false, LONG},
    {"cumprod", prod, WIDENED, SCANS, false, FACTORS},
    {"cummax", cummax, SAME, SCANS, false, LONG},
    {"cummin", cummin, SAME, SCANS, false, LONG},
    {"logcumsumexp", logsumexp, FLOATED, SCANS, false, LONG},
    {"softmax", softmax, FLOATED, MAPS, false, LONG},
};
const int twin_count = COUNT_OF(twins);
