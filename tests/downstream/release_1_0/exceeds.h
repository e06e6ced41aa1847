VF_INLINE vf_ivec VF_FN(exceeds)(vf_vec x, vf_vec other, vf_context c) {
  vf_ivec above = vf_ivec_of(0);
  for (int i = 0; i < VF_WIDTH; i++) VF_LANE(above, i) = VF_LANE(x, i) > VF_LANE(other, i);
  return above;
}
