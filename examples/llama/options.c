#include "options.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "support.h"

#define USAGE "usage: llama MODEL TOKENIZER [--steps N] [--threads N] [--quantize q8_0|q4_0]"

enum { MOST_THREADS = 256 };

static int parse_count(const char *flag, const char *text, int most) {
  char *end;
  errno = 0;
  const long count = strtol(text, &end, 10);
  if (errno != 0 || *end != '\0' || count < 1 || count > most)
    fail("%s takes a number from 1 to %d, not '%s'", flag, most, text);
  return (int)count;
}

static enum format parse_format(const char *text) {
  if (strcmp(text, "q8_0") == 0) return Q8_0;
  if (strcmp(text, "q4_0") == 0) return Q4_0;
  fail("--quantize takes q8_0 or q4_0, not '%s'", text);
}

struct options parse_options(int argc, char **argv) {
  static const struct option flags[] = {
      {"steps", required_argument, NULL, 's'},
      {"threads", required_argument, NULL, 't'},
      {"quantize", required_argument, NULL, 'q'},
      {NULL, 0, NULL, 0},
  };
  struct options options = {.steps = 256, .threads = 1, .format = FLOAT32};
  for (int flag; (flag = getopt_long(argc, argv, "", flags, NULL)) != -1;) {
    switch (flag) {
    case 's': options.steps = parse_count("--steps", optarg, INT_MAX); break;
    case 't': options.threads = parse_count("--threads", optarg, MOST_THREADS); break;
    case 'q': options.format = parse_format(optarg); break;
    default: fail(USAGE);
    }
  }
  if (argc - optind != 2) fail(USAGE);
  options.model = argv[optind];
  options.tokenizer = argv[optind + 1];
  return options;
}
