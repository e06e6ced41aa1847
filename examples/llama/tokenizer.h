/* The text of each token, from a tokenizer file of llama2.c. */
#ifndef LLAMA_TOKENIZER_H
#define LLAMA_TOKENIZER_H

#include <stdbool.h>
#include <stdint.h>

struct piece {
  const char *text; /* without a 0 at its end */
  int32_t length;
};

/* The file does not say how many tokens it has. The model does. */
const struct piece *read_tokenizer(const char *path, int64_t tokens);

void print_piece(struct piece piece, bool starts_text);

#endif
