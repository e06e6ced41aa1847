/* The command line. */
#ifndef LLAMA_OPTIONS_H
#define LLAMA_OPTIONS_H

#include "matrix.h"

struct options {
  const char *model, *tokenizer;
  int steps, threads;
  enum format format;
};

struct options parse_options(int argc, char **argv);

#endif
