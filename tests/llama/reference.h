/* A small random Llama, and what it computes in plain loops of doubles. Nothing here uses the
 * example's code. */
#ifndef TESTS_LLAMA_REFERENCE_H
#define TESTS_LLAMA_REFERENCE_H

#include <stdbool.h>
#include <stdint.h>

/* No row is a multiple of a block of 32, and threads have several bands of rows to share. */
enum { WIDTH = 72, HIDDEN = 140, LAYERS = 2, HEADS = 6, KEY_HEADS = 2, TOKENS = 150, CONTEXT = 40 };
enum { HEAD_WIDTH = WIDTH / HEADS, KEY_WIDTH = KEY_HEADS * HEAD_WIDTH };

/* The bytes of its file. That ends before `classifier` if the embeddings serve as one. */
struct checkpoint {
  int32_t sizes[7];
  float embeddings[TOKENS][WIDTH];
  float attention_norm[LAYERS][WIDTH];
  float query[LAYERS][WIDTH * WIDTH];
  float key[LAYERS][KEY_WIDTH * WIDTH];
  float value[LAYERS][KEY_WIDTH * WIDTH];
  float output[LAYERS][WIDTH * WIDTH];
  float feed_forward_norm[LAYERS][WIDTH];
  float gate[LAYERS][HIDDEN * WIDTH];
  float down[LAYERS][WIDTH * HIDDEN];
  float up[LAYERS][HIDDEN * WIDTH];
  float final_norm[WIDTH];
  float unused[CONTEXT][HEAD_WIDTH];
  float classifier[TOKENS * WIDTH];
};

void randomize(struct checkpoint *checkpoint, bool has_classifier);

/* `bits` is 8 or 4 for quantised weights, and 32 for floats. */
void slow_multiply(double *result, const float *matrix, int rows, int columns, const double *x,
                   int bits);

/* It remembers the earlier positions, so call it for each in turn. */
void slow_logits(double *logits, const struct checkpoint *checkpoint, int token, int position,
                 int bits);

#endif
