#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/error.h"

/* Some systems refuse a larger read or write outright. */
#define MAX_TRANSFER ((int64_t)1 << 30)
#define MAX_LINKS 40
#define MAX_SHOWN_PATH 400

static vf_status system_error(const char *action) {
  return vf_error(VF_ERR_IO, "cannot %s: %s", action, strerror(errno));
}

static vf_status check_regular(const struct stat *info) {
  if (S_ISREG(info->st_mode)) return VF_OK;
  return vf_error(VF_ERR_IO, "it is a %s, but must be a regular file",
                  S_ISDIR(info->st_mode) ? "directory" : "pipe, socket or device");
}

vf_status vf_blame_file(const char *name, const char *path, vf_status status) {
  if (status == VF_OK) return VF_OK;
  return vf_error(status, "%s: \"%.*s%s\": %s", name, MAX_SHOWN_PATH, path,
                  strlen(path) > MAX_SHOWN_PATH ? "..." : "", vf_last_error());
}

vf_status vf_read_bytes(vf_file *file, void *bytes, int64_t count) {
  for (int64_t done = 0; done < count;) {
    const size_t wanted = (size_t)vf_lesser(count - done, MAX_TRANSFER);
    const ssize_t moved = read(file->descriptor, (char *)bytes + done, wanted);
    if (moved == 0) return vf_error(VF_ERR_IO, "the file shrank while it was being read");
    if (moved > 0)
      done += moved;
    else if (errno != EINTR)
      return system_error("read it");
  }
  file->left -= count;
  return VF_OK;
}

vf_status vf_write_bytes(vf_file *file, const void *bytes, int64_t count) {
  for (int64_t done = 0; done < count;) {
    const size_t wanted = (size_t)vf_lesser(count - done, MAX_TRANSFER);
    const ssize_t moved = write(file->descriptor, (const char *)bytes + done, wanted);
    if (moved >= 0)
      done += moved;
    else if (errno != EINTR)
      return system_error("write it");
  }
  return VF_OK;
}

static vf_status read_opened(int descriptor, vf_file_fn *reader, void *context) {
  struct stat info;
  if (fstat(descriptor, &info) != 0) return system_error("examine it");
  VF_TRY(check_regular(&info));
  return reader(&(vf_file){descriptor, info.st_size}, context);
}

vf_status vf_read_file(const char *path, vf_file_fn *reader, void *context) {
  /* Without O_NONBLOCK, a pipe would wait for a writer before it could be refused. */
  const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return system_error("open it");
  const vf_status status = read_opened(descriptor, reader, context);
  (void)close(descriptor);
  return status;
}

/* Replaces the last component of `path` by `name`, or all of it if `name` is absolute. */
static vf_status resolve_beside(char path[PATH_MAX], const char *name) {
  const char *slash = strrchr(path, '/');
  const size_t kept = slash && name[0] != '/' ? (size_t)(slash - path) + 1 : 0;
  const size_t bytes = strlen(name) + 1;
  if (kept + bytes > PATH_MAX)
    return vf_error(VF_ERR_IO, "the path is longer than %d bytes", PATH_MAX - 1);
  memcpy(path + kept, name, bytes);
  return VF_OK;
}

/* Finds the file that a chain of symbolic links ends at, which need not exist. Replacing that file
 * leaves the links as they are. */
static vf_status follow_links(char target[PATH_MAX], const char *path) {
  char link[PATH_MAX];
  target[0] = '\0';
  VF_TRY(resolve_beside(target, path));
  for (int i = 0; i < MAX_LINKS; i++) {
    const ssize_t length = readlink(target, link, sizeof link - 1);
    if (length < 0) return VF_OK;
    link[length] = '\0';
    VF_TRY(resolve_beside(target, link));
  }
  return vf_error(VF_ERR_IO, "it leads through more than %d symbolic links", MAX_LINKS);
}

static vf_status create_temporary(vf_file *file, char temporary[PATH_MAX], const char *target,
                                  mode_t mode) {
  static atomic_uint serial;
  memcpy(temporary, target, strlen(target) + 1);
  do {
    char name[64];
    (void)snprintf(name, sizeof name, ".viewfold-%ld-%u.tmp", (long)getpid(), serial++);
    VF_TRY(resolve_beside(temporary, name));
    file->descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  } while (file->descriptor < 0 && errno == EEXIST);
  return file->descriptor < 0 ? system_error("create a file in its directory") : VF_OK;
}

/* Gives the new file the owner, group and mode of the old one, as far as that is allowed: only root
 * may change the owner. */
static void copy_permissions(int descriptor, const struct stat *old) {
  mode_t mode = old->st_mode & 0777;
  if (fchown(descriptor, old->st_uid, old->st_gid) != 0 &&
      fchown(descriptor, (uid_t)-1, old->st_gid) != 0)
    mode &= ~(mode_t)S_IRWXG; /* those rights were meant for another group */
  (void)fchmod(descriptor, mode);
}

/* A rename needs no permission on the file itself, so it would replace a read-only file or a
 * device.
 */
static vf_status check_replaceable(const char *path, const struct stat *old) {
  VF_TRY(check_regular(old));
  return faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) == 0 ? VF_OK : system_error("write it");
}

vf_status vf_replace_file(const char *path, vf_file_fn *writer, void *context) {
  char target[PATH_MAX], temporary[PATH_MAX];
  struct stat old;
  vf_file file = {-1, 0};
  const bool exists = stat(path, &old) == 0;
  if (exists) VF_TRY(check_replaceable(path, &old));
  VF_TRY(follow_links(target, path));
  VF_TRY(create_temporary(&file, temporary, target, exists ? 0600 : 0666));
  if (exists) copy_permissions(file.descriptor, &old);

  vf_status status = writer(&file, context);
  if (status == VF_OK && fsync(file.descriptor) != 0) status = system_error("write it");
  if (close(file.descriptor) != 0 && status == VF_OK) status = system_error("write it");
  if (status == VF_OK && rename(temporary, target) != 0) status = system_error("replace it");
  if (status != VF_OK) (void)unlink(temporary);
  return status;
}
