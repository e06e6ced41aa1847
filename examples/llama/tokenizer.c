#include "tokenizer.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "file.h"
#include "support.h"

const struct piece *read_tokenizer(const char *path, int64_t tokens) {
  struct file file = open_file(path);
  struct piece *pieces = allocate(tokens, sizeof *pieces);
  const int32_t longest = take_int32(&file);
  for (int64_t token = 0; token < tokens; token++) {
    take(&file, 1, sizeof(float)); /* its score, which only encoding needs */
    const int32_t length = take_int32(&file);
    if (length < 0 || length > longest) fail("%s: a token cannot have %d bytes", path, length);
    pieces[token] = (struct piece){take(&file, length, 1), length};
  }
  expect_end(&file);
  return pieces;
}

/* A piece such as "<0x0A>" stands for one byte. */
static bool is_byte(struct piece piece) {
  return piece.length == 6 && memcmp(piece.text, "<0x", 3) == 0 && piece.text[5] == '>' &&
         isxdigit((unsigned char)piece.text[3]) && isxdigit((unsigned char)piece.text[4]);
}

void print_piece(struct piece piece, bool starts_text) {
  if (is_byte(piece)) {
    const char digits[] = {piece.text[3], piece.text[4], '\0'};
    putchar((int)strtol(digits, NULL, 16));
  } else {
    /* A word's piece begins with a space, which the first word does not want. */
    const int skipped = starts_text && piece.length > 0 && piece.text[0] == ' ';
    (void)fwrite(piece.text + skipped, 1, (size_t)(piece.length - skipped), stdout);
  }
}
