/* NOLINTNEXTLINE(bugprone-reserved-identifier): it declares dladdr. */
#define _GNU_SOURCE 1
#include "core/library/loader.h"

#include <dlfcn.h>
#include <string.h>

/* The reference that dlopen adds is never given back. */
void vf_keep_loaded(void (*function)(void)) {
  void *address;
  Dl_info object;
  memcpy(&address, &function, sizeof address);
  if (!dladdr(address, &object)) return;
  if (!dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE))
    (void)dlerror(); /* The program must not find an error that is not its own. */
}
