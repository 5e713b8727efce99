// The few names of glibc's own that a JDK built for glibc imports, and that musl lacks. The agent needs none of them.
#include <limits.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

int __getpagesize(void) {
  return getpagesize();
}

int __isnan(double value) {
  return isnan(value);
}

int __isnanf(float value) {
  return isnan(value);
}

void* __rawmemchr(const void* bytes, int wanted) {
  return memchr(bytes, wanted, SSIZE_MAX);
}

char* __strdup(const char* text) {
  return strdup(text);
}

char* __strtok_r(char* text, const char* separators, char** place) {
  return strtok_r(text, separators, place);
}
