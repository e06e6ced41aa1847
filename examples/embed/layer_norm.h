/* The fold "layer_norm". Its state is a running mean and the squared distances from that mean,
 * which stay accurate when the mean is far from 0. */

typedef struct {
  vf_vec count, mean, squares;
} vf_state;

VF_INLINE void VF_FN(init)(vf_state *s, vf_vec first, vf_context c) {
  s->count = s->mean = s->squares = vf_vec_of(0);
}

VF_INLINE void VF_FN(step)(vf_state *s, vf_vec x, vf_vec gain, vf_vec bias, vf_context c) {
  const vf_vec gap = x - s->mean;
  s->count += 1;
  s->mean += gap / s->count;
  s->squares += gap * (x - s->mean);
}

VF_INLINE void VF_FN(merge)(vf_state *s, const vf_state *other, vf_context c) {
  const vf_vec gap = other->mean - s->mean, count = s->count + other->count;
  const vf_vec share = other->count / vf_vec_max(count, vf_vec_of(1));
  s->squares += other->squares + gap * gap * s->count * share;
  s->mean += gap * share;
  s->count = count;
}

VF_INLINE void VF_FN(finish)(vf_vec *result, const vf_state *s, vf_vec x, vf_vec gain, vf_vec bias,
                             vf_context c) {
  const vf_vec deviation = vf_vec_sqrt(s->squares / s->count + vf_vec_of(c.epsilon));
  *result = (x - s->mean) / deviation * gain + bias;
}
