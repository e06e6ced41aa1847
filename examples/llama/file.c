#include "file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support.h"

struct file open_file(const char *path) {
  struct stat status;
  const int descriptor = open(path, O_RDONLY);
  if (descriptor < 0 || fstat(descriptor, &status) != 0) fail("%s: %s", path, strerror(errno));
  if (!S_ISREG(status.st_mode)) fail("%s: it is not a regular file", path);
  if (status.st_size == 0) fail("%s: it is empty", path);

  const size_t size = (size_t)status.st_size;
  const char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (bytes == MAP_FAILED) fail("%s: %s", path, strerror(errno));
  close(descriptor);
  return (struct file){path, bytes, size};
}

const void *take(struct file *file, int64_t count, uint64_t size) {
  /* The sizes come from the file, so their product could overflow. A quotient cannot. */
  if ((uint64_t)count > file->left / size) fail("%s: it ends too soon", file->path);
  const size_t bytes = (size_t)((uint64_t)count * size);
  file->next += bytes;
  file->left -= bytes;
  return file->next - bytes;
}

int32_t take_int32(struct file *file) {
  int32_t value;
  memcpy(&value, take(file, 1, sizeof value), sizeof value);
  return value;
}

void expect_end(const struct file *file) {
  if (file->left > 0) fail("%s: it has %zu bytes too many", file->path, file->left);
}
