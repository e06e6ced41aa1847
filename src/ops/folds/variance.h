/* var and std, by Welford's update and Chan's merge. Defines: ROOT.
 * The mean is held relative to the first element, so data far from 0 loses no digits. */

typedef struct {
  vf_vec origin, mean, squares, count;
} vf_state;

VF_INLINE void VF_FN(init)(vf_state *s, vf_vec first, vf_context c) { s->origin = first; }

VF_INLINE void VF_FN(step)(vf_state *s, vf_vec x, vf_context c) {
  const vf_number count = (vf_number)(c.seen + 1);
  const vf_vec shifted = x - s->origin, deviation = shifted - s->mean;
  s->mean += deviation * vf_vec_of(1 / count);
  s->squares += deviation * (shifted - s->mean);
  s->count = vf_vec_of(count);
}

VF_INLINE void VF_FN(merge)(vf_state *s, const vf_state *other, vf_context c) {
  const vf_vec count = s->count + other->count;
  const vf_vec gap = (other->origin - s->origin) + (other->mean - s->mean);
  const vf_vec pull = gap * (other->count / count);
  s->mean += pull;
  s->squares += other->squares + gap * pull * s->count;
  s->count = count;
}

VF_INLINE void VF_FN(finish)(vf_vec *result, const vf_state *s, vf_context c) {
  const double freedom = (double)c.n - c.correction;
  const vf_vec variance = s->squares / vf_vec_of(c.n == 0 || freedom < 0 ? 0 : freedom);
  *result = ROOT ? vf_vec_sqrt(variance) : variance;
}
