// Behaves as AMD's amdllvm does: called as amdNAME, it runs the NAME in its own folder as a child
// process, and exits with 254 if a signal kills that.
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv) {
  char self[PATH_MAX] = "", program[2 * PATH_MAX];
  const char *name = basename(argv[0]);
  if (strncmp(name, "amd", 3) != 0 || readlink("/proc/self/exe", self, sizeof self - 1) < 0) {
    fprintf(stderr, "binary '%s' not prefixed by 'amd'.\n", name);
    return 1;
  }
  snprintf(program, sizeof program, "%s/%s", dirname(self), name + 3);
  argv[0] = program;
  if (fork() == 0) {
    execv(program, argv);
    perror(program);
    _exit(127);
  }
  int status;
  wait(&status);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 254;
}
