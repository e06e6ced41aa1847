/* Lets a Llama write a text, by always taking the likeliest token. */
#include <stdio.h>
#include <time.h>

#include "options.h"
#include "support.h"
#include "tokenizer.h"
#include "transformer.h"

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void write_text(struct transformer *transformer, const struct piece *pieces, int64_t steps) {
  int64_t token = START_TOKEN;
  for (int64_t step = 0; step < steps; step++) {
    token = predict(transformer, token);
    if (token == START_TOKEN) break;
    print_piece(pieces[token], step == 0);
    (void)fflush(stdout);
  }
  putchar('\n');
  if (fflush(stdout) != 0 || ferror(stdout)) fail("the text could not be written");
}

int main(int argc, char **argv) {
  const struct options options = parse_options(argc, argv);
  const struct model model = read_model(options.model, options.format);
  const struct piece *pieces = read_tokenizer(options.tokenizer, model.tokens);
  const int64_t steps = options.steps < model.context ? options.steps : model.context;
  struct transformer transformer = new_transformer(&model, steps, options.threads);

  const double start = seconds();
  write_text(&transformer, pieces, steps);
  (void)fprintf(stderr, "%.1f tokens a second\n",
                (double)transformer.position / (seconds() - start));
  return 0;
}
