/* The sizes and weights of a Llama, from a checkpoint of llama2.c. */
#ifndef LLAMA_MODEL_H
#define LLAMA_MODEL_H

#include "matrix.h"

enum { START_TOKEN = 1 }; /* It begins a text, and so also ends the one before. */

struct model {
  int64_t width;        /* of the vector that passes from layer to layer */
  int64_t hidden_width; /* within a feed-forward network */
  int64_t layers, heads, key_heads;
  int64_t tokens;  /* in the vocabulary */
  int64_t context; /* the most tokens in a text */
  int64_t head_width, key_width;

  const float *embeddings;                           /* [tokens, width] */
  const float *attention_norms, *feed_forward_norms; /* [layers, width] */
  const float *final_norm;                           /* [width] */
  struct matrices query, key, value, output, gate, down, up, classifier;
};

struct model read_model(const char *path, enum format format);

#endif
