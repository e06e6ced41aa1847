/* Classifies two samples of four features into three classes. */
#include <stdio.h>

#include "runtime.h"

int main(void) {
  static _Alignas(ARENA_ALIGNMENT) char memory[1 << 14];
  const tensor samples = {2, {2, 4}, (float[]){9, 1, 2, 1, 0, 1, 0, 7}};
  layer layers[] = {
      {.kind = LAYER_NORM,
       .weights = {1, {4}, (float[]){1, 1, 1, 1}},
       .bias = {1, {4}, (float[]){0, 0, 0, 0}}},
      {.kind = LAYER_LINEAR, .weights = {2, {3, 4}, (float[]){1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1}}},
      {.kind = LAYER_SOFTMAX},
  };

  runtime r;
  vf_status status = runtime_start(&r, memory, sizeof memory, 2);
  if (status == VF_OK) status = runtime_plan(&r, layers, 3, &samples);
  if (status == VF_OK) status = runtime_run(&r, layers, 3, &samples);
  runtime_stop(&r);
  if (status != VF_OK) {
    (void)fprintf(stderr, "%s\n", vf_last_error());
    return 1;
  }

  const float *p = layers[2].output.data;
  for (int sample = 0; sample < 2; sample++, p += 3)
    printf("sample %d: %.3f %.3f %.3f\n", sample, p[0], p[1], p[2]);
  return 0;
}
