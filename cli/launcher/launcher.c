// bin/hotseam of the download. It is linked statically, and runs the command line on the loader and the libraries in
// ../libexec, so that those of the system do not matter.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { kCannotRun = 127, kLoaderWords = 4 };

static char* in_libexec(const char* top, const char* name) {
  char* path = NULL;
  if (asprintf(&path, "%s/libexec%s", top, name) < 0) exit(kCannotRun);
  return path;
}

int main(int count, char** given) {
  char* top = realpath("/proc/self/exe", NULL);
  if (top == NULL) {
    perror("hotseam: error: cannot tell where it is installed; mount /proc");
    return kCannotRun;
  }
  // The folder above that of this program.
  for (int i = 0; i < 2 && strrchr(top, '/') != NULL; ++i) *strrchr(top, '/') = '\0';

  // The command "run" becomes the user's program, whose C library must not find the modules of ours.
  if (count < 2 || strcmp(given[1], "run") != 0) setenv("GCONV_PATH", in_libexec(top, "/gconv"), 1);

  char** words = calloc(kLoaderWords + (size_t)count + 1, sizeof *words);
  if (words == NULL) return kCannotRun;
  // The loader has our name, since that becomes the name of the process.
  words[0] = in_libexec(top, "/hotseam");
  words[1] = "--library-path";
  words[2] = in_libexec(top, "");
  words[3] = in_libexec(top, "/hotseam.bin");
  for (int i = 1; i < count; ++i) words[kLoaderWords + i - 1] = given[i];
  execv(words[0], words);
  fprintf(stderr, "hotseam: error: cannot run '%s': %s; unpack the whole download, and keep its folders together\n",
          words[0], strerror(errno));
  return kCannotRun;
}
