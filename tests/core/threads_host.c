/* A program that uses OpenMP itself, and loads viewfold, with a plugin, only when it needs it. */
#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The team shrinks and grows again, while the threads that it dropped may still hold their stacks.
 */
static bool plugin_works(const char *path, int threads) {
  void *plugin = dlopen(path, RTLD_NOW);
  bool (*sums_ones)(int) = plugin ? (bool (*)(int))dlsym(plugin, "sums_ones") : NULL;
  bool works = sums_ones != NULL;
  for (int round = 0; works && round < 20; round++) works = sums_ones(threads) && sums_ones(2);
  return works;
}

static bool works_in_a_child(const char *path) {
  int team = 0, outcome;
#pragma omp parallel num_threads(2) reduction(+ : team)
  team++;
  const pid_t child = fork();
  if (child == 0) {
    alarm(120); /* turns a hang into a failure */
    _exit(!plugin_works(path, 3));
  }
  return team == 2 && waitpid(child, &outcome, 0) == child && outcome == 0;
}

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  return !(strcmp(argv[1], "fork") == 0 ? works_in_a_child(argv[2]) : plugin_works(argv[2], 256));
}
