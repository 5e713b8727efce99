// Ways for JNI code to bring the JVM down. The tests in crash/ find the lines by their comments.
#include <jni.h>
#include <malloc.h>

#include <cstdlib>
#include <cstring>

namespace faults {

volatile int g_zero = 0;

[[gnu::always_inline]] inline void poke(volatile int* place) {
  *place = 1;  // line: poke
}

[[gnu::noinline]] int store(int offset) {
  poke(reinterpret_cast<volatile int*>(static_cast<long>(offset)));  // line: store
  return offset;
}

[[gnu::noinline]] int divide(int by) {
  return (g_zero + 1000) / by;  // line: divide
}

[[gnu::noinline]] int call_through(long address) {
  return reinterpret_cast<int (*)()>(address)() + 1;  // line: call_through
}

[[gnu::noinline]] int give_up() {
  if (g_zero == 0) std::abort();  // line: give_up
  return 0;
}

[[gnu::noinline]] int recurse(int depth) {
  return (depth == 0 ? store(g_zero + 16) : recurse(depth - 1)) ^ g_zero;  // line: recurse
}

// Its frame ends where a DWARF expression says, so libunwind has to step over it.
[[gnu::noinline]] int realigned(int size) {
  alignas(64) volatile char fixed[64];
  auto* variable = static_cast<volatile char*>(__builtin_alloca(size));
  variable[0] = 1;
  fixed[g_zero] = 1;
  return store(g_zero + 16) + variable[0] + fixed[g_zero];  // line: realigned
}

// free finds this out while it holds its lock, and keeps that for good.
[[gnu::noinline]] int corrupt_heap() {
  void* volatile block = std::malloc(2000);
  std::memset(static_cast<char*>(block) + malloc_usable_size(block), g_zero, sizeof(size_t));
  std::free(block);  // line: corrupt_heap
  return 0;
}

// It has no frame pointer, so HotSpot's own log goes no further than its callee.
[[gnu::noinline]] int dispatch(char how) {
  if (how == 'd') return divide(g_zero) + 1;                 // line: to_divide
  if (how == 'c') return call_through(g_zero + 0x1234) + 1;  // line: to_call_through
  if (how == 'a') return give_up() + 1;                      // line: to_give_up
  if (how == 'o') return recurse(g_zero + 200) + 1;
  if (how == 'r') return realigned(g_zero + 100) + 1;  // line: to_realigned
  if (how == 'h') return corrupt_heap() + 1;           // line: to_corrupt_heap
  return store(g_zero + 16) + 1;                       // line: to_store
}

}  // namespace faults

extern "C" JNIEXPORT jint JNICALL Java_hotseam_Doomed_fault(JNIEnv*, jclass, jchar how) {
  return faults::dispatch(static_cast<char>(how)) + 1;  // line: entry
}

extern "C" JNIEXPORT void JNICALL Java_hotseam_Doomed_misuseJni(JNIEnv* env, jclass) {
  env->GetArrayLength(reinterpret_cast<jarray>(faults::g_zero + 16L));  // line: misuse
}
