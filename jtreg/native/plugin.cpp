// Built twice. The two libraries have their code at the same addresses, but differ in its name and its frame size.
#include "jtreg/native/spin.hpp"

extern "C" [[gnu::noinline]] int PLUGIN_WORK() {
  char frame[PLUGIN_FRAME_BYTES];
  asm volatile("" : : "r"(frame) : "memory");
  subject::spin(1'000'000);
  return PLUGIN_FRAME_BYTES;
}
