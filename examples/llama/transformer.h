/* Runs a model over a text, one token at a time. */
#ifndef LLAMA_TRANSFORMER_H
#define LLAMA_TRANSFORMER_H

#include "model.h"

struct cache {
  float *keys, *values; /* [position, key_width] */
};

struct transformer {
  const struct model *model;
  struct multiplier multiplier;
  int64_t position;     /* of the next token */
  struct cache *caches; /* one for each layer */

  float *x;                            /* [width]: what each layer adds to */
  float *normal, *projected, *queries; /* [width] */
  float *attended;                     /* [width] */
  float *gate, *hidden;                /* [hidden_width] */
  float *logits;                       /* [tokens] */
  void *scratch;
};

/* It has room for a text of `length` tokens. */
struct transformer new_transformer(const struct model *model, int64_t length, int threads);

/* Reads one more token, and returns the likeliest to follow it. */
int64_t predict(struct transformer *transformer, int64_t token);

#endif
