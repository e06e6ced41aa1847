/* Normalises some rows, quantises them into blocks, and takes a loss, on four threads. */
#include <math.h>
#include <stdio.h>

#include "graph.h"

enum { TOKENS = 8, FEATURES = 2 * RT_BLOCK };

int main(void) {
  static float samples[TOKENS][FEATURES], gains[FEATURES], normal[TOKENS][FEATURES], losses[TOKENS];
  static struct rt_block blocks[TOKENS][FEATURES / RT_BLOCK];
  static int32_t classes[TOKENS];
  for (int f = 0; f < FEATURES; f++) {
    gains[f] = 2;
    for (int t = 0; t < TOKENS; t++) samples[t][f] = sinf((float)(t + 1) * (float)f);
  }

  const struct rt_tensor x = rt_matrix(RT_F32, FEATURES, TOKENS, samples);
  const struct rt_tensor gain = rt_matrix(RT_F32, FEATURES, 1, gains);
  const struct rt_tensor target = rt_matrix(RT_I32, TOKENS, 1, classes);
  struct rt_tensor y = rt_matrix(RT_F32, FEATURES, TOKENS, normal);
  struct rt_tensor packed = rt_matrix(RT_Q8, FEATURES / RT_BLOCK, TOKENS, blocks);
  struct rt_tensor loss = rt_matrix(RT_F32, TOKENS, 1, losses);
  const struct rt_node graph[] = {
      {RT_RMS_NORM, {&x, &gain}, &y},
      {RT_QUANTIZE, {&y}, &packed},
      {RT_CROSS_ENTROPY, {&y, &target}, &loss},
  };
  if (!rt_compute(graph, 3, 4)) return 1;
  for (int t = 0; t < TOKENS; t++)
    printf("%6.3f is the byte %4d, and the loss is %.3f\n", normal[t][1], blocks[t][0].values[1],
           losses[t]);
  return 0;
}
