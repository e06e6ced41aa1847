/* Reading a regular file, and replacing one atomically. Messages leave the path to the caller. */
#ifndef VF_IO_FILE_H
#define VF_IO_FILE_H

#include "core/common.h"

typedef struct vf_file {
  int descriptor;
  int64_t left; /* bytes not yet read */
} vf_file;

typedef vf_status vf_file_fn(vf_file *file, void *context);

/* Opens the file, runs `reader` on it and closes it. */
vf_status vf_read_file(const char *path, vf_file_fn *reader, void *context);

/* Runs `writer` on a new file beside `path`, which takes its place only once it is whole. */
vf_status vf_replace_file(const char *path, vf_file_fn *writer, void *context);

vf_status vf_read_bytes(vf_file *file, void *bytes, int64_t count);
vf_status vf_write_bytes(vf_file *file, const void *bytes, int64_t count);

/* Puts the function's name and the path before the message of a failure. */
vf_status vf_blame_file(const char *name, const char *path, vf_status status);

#endif
