/* A program with neither viewfold nor OpenMP of its own, so that dlclose could take both away. */
#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <viewfold/base.h>

enum { SKIPPED = 77 };

static vf_status use_and_unload(const char *path, const char *backend) {
  void *plugin = dlopen(path, RTLD_NOW);
  if (!plugin) return VF_ERR_IO;
  const vf_status status = ((vf_status(*)(const char *))dlsym(plugin, "sum_on"))(backend);
  dlclose(plugin);
  usleep(50000); /* lets the idle threads run */
  return status;
}

/* To load the library anew must not make it forget who started OpenCL. */
static bool child_gets(vf_status expected, const char *path, const char *backend) {
  int outcome;
  const pid_t child = fork();
  if (child == 0) {
    alarm(120); /* turns a hang into a failure */
    _exit(use_and_unload(path, backend) != expected);
  }
  return waitpid(child, &outcome, 0) == child && outcome == 0;
}

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  const char *path = argv[1], *backend = argv[2];
  const bool on_opencl = strcmp(backend, "opencl") == 0;
  for (int round = 0; round < 3; round++) {
    const vf_status status = use_and_unload(path, backend);
    if (on_opencl && round == 0 && status == VF_ERR_BACKEND) return SKIPPED;
    if (status != VF_OK) return 1;
  }
  if (!on_opencl && dlopen(path, RTLD_NOW | RTLD_NOLOAD)) return 3;
  return !child_gets(on_opencl ? VF_ERR_BACKEND : VF_OK, path, backend);
}
