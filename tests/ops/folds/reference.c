#include "reference.h"

#include <float.h>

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
    const number factor = l.others[0] ? l.others[0][i] : 1;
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
  const number variance = l.n ? squares / fmaxl((double)l.n - l.real, 0) : NAN;
  return (answer){{variance}, 2 * variance};
}

static answer std(lane l) {
  const number root = sqrtl(var(l).results[0]);
  return (answer){{root}, 2 * root};
}

/* Asks `of` about the elements that are not NaN. */
static answer without_nan(lane l, answer (*of)(lane l)) {
  number *kept = calloc((size_t)l.n + 1, sizeof *kept);
  int64_t count = 0;
  for (int64_t i = 0; i < l.n; i++)
    if (!isnan(l.x[i])) kept[count++] = l.x[i];
  const answer result =
      count ? of((lane){.x = kept, .n = count, .real = l.real}) : (answer){{NAN}, 0};
  free(kept);
  return result;
}

static answer first_index_of(lane l, answer wanted) {
  for (int64_t i = 0; i < l.n; i++)
    if (l.x[i] == wanted.results[0]) return (answer){{i}, 0};
  return (answer){{0}, 0};
}

static answer nanmax(lane l) { return without_nan(l, max); }
static answer nanmin(lane l) { return without_nan(l, min); }
static answer nanargmax(lane l) { return first_index_of(l, nanmax(l)); }
static answer nanargmin(lane l) { return first_index_of(l, nanmin(l)); }
static answer nanvar(lane l) { return without_nan(l, var); }
static answer nanstd(lane l) { return without_nan(l, std); }

static answer vector_norm(lane l) {
  const number order = l.real;
  number total = order == -INFINITY ? INFINITY : 0;
  if (order == 0) return (answer){{count_nonzero(l).results[0]}, 1};
  for (int64_t i = 0; i < l.n; i++) {
    const number size = fabs((double)l.x[i]);
    if (isnan(size)) return (answer){{NAN}, 0};
    total = isfinite(order) ? total + powl(size, order)
            : order > 0     ? fmaxl(total, size)
                            : fminl(total, size);
  }
  const number norm = isfinite(order) ? powl(total, 1 / order) : total;
  /* The exponent 1 / order is rounded, so the error grows with the logarithm. */
  return (answer){{norm}, norm > 0 ? norm * (2 + fabsl(logl(norm)) / 16) : 0};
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
  const double peak = (double)max(l).results[0], below = (double)l.x[l.at] - peak;
  const number share = exp(below) / sum_of_exponentials(l, peak);
  return (answer){{share}, share > 0 ? share * (1 - below) : 0};
}

static answer log_softmax(lane l) {
  const double peak = (double)max(l).results[0], below = (double)l.x[l.at] - peak;
  return (answer){{below - logl(sum_of_exponentials(l, peak))}, 1 - below};
}

/* The centre is rounded, so the error grows with the size of the elements beside their spread. */
static answer normalize(lane l, number centre, number eps) {
  number squares = 0, sizes = 0;
  for (int64_t i = 0; i < l.n; i++) {
    squares += ((double)l.x[i] - centre) * ((double)l.x[i] - centre);
    sizes += fabsl(l.x[i]);
  }
  const number weight = l.others[0] ? l.others[0][l.at] : 1,
               bias = l.others[1] ? l.others[1][l.at] : 0;
  const number factor = weight / sqrtl(squares / l.n + eps),
               scaled = ((double)l.x[l.at] - centre) * factor;
  const number drift = centre == 0 ? 0 : sizes / l.n * fabsl(factor);
  return (answer){{scaled + bias}, fabsl(scaled) + fabsl(bias) + drift};
}

static answer rms_norm(lane l) {
  const number spacing = l.dtype == VF_FLOAT64 ? DBL_EPSILON : FLT_EPSILON;
  return normalize(l, 0, isnan(l.real) ? spacing : l.real);
}

static answer layer_norm(lane l) {
  number total = 0;
  for (int64_t i = 0; i < l.n; i++) total += (double)l.x[i];
  return normalize(l, total / l.n, l.real);
}

/* Asks `of` about the numbers in the window that ends at the element. */
static answer moving(lane l, answer (*of)(lane l)) {
  const int64_t window = l.integers[0], least = l.integers[1] ? l.integers[1] : window;
  number *kept = calloc((size_t)window, sizeof *kept);
  lane within = {.x = kept, .dtype = l.dtype, .real = l.real};
  for (int64_t i = l.at; i >= 0 && i > l.at - window; i--)
    if (!isnan(l.x[i])) kept[within.n++] = (double)l.x[i];
  const answer result = within.n >= least ? of(within) : (answer){{NAN}, 0};
  free(kept);
  return result;
}

static answer move_sum(lane l) { return moving(l, sum); }
static answer move_mean(lane l) { return moving(l, mean); }
static answer move_min(lane l) { return moving(l, min); }
static answer move_max(lane l) { return moving(l, max); }
static answer move_var(lane l) { return moving(l, var); }

static answer push(lane l) {
  const int64_t limit = l.integers[0];
  for (int64_t i = l.at; i >= 0 && (limit < 0 || l.at - i <= limit); i--)
    if (!isnan(l.x[i])) return (answer){{(double)l.x[i]}, 0};
  return (answer){{NAN}, 0};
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
    {"nanmax", nanmax, SAME, REDUCES, true, LONG},
    {"nanmin", nanmin, SAME, REDUCES, true, LONG},
    {"nanargmax", nanargmax, POSITION, REDUCES, true, LONG},
    {"nanargmin", nanargmin, POSITION, REDUCES, true, LONG},
    {"nanvar", nanvar, FLOATED, REDUCES, false, LONG},
    {"nanstd", nanstd, FLOATED, REDUCES, false, LONG},
    {"vector_norm", vector_norm, FLOATED, REDUCES, false, LONG},
    {"log_softmax", log_softmax, FLOATED, MAPS, false, LONG},
    {"rms_norm", rms_norm, FLOATED, MAPS, false, LONG},
    {"layer_norm", layer_norm, FLOATED, MAPS, false, LONG},
    {"move_sum", move_sum, FLOATED, MAPS, false, LONG},
    {"move_mean", move_mean, FLOATED, MAPS, false, LONG},
    {"move_min", move_min, FLOATED, MAPS, false, LONG},
    {"move_max", move_max, FLOATED, MAPS, false, LONG},
    {"move_var", move_var, FLOATED, MAPS, false, LONG},
    {"push", push, FLOATED, MAPS, false, LONG},
};
const int twin_count = COUNT_OF(twins);
