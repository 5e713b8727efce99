// Prints an hs_err log of itself, with its true addresses and mappings. The tests find the lines by their comments.
#include <cinttypes>
#include <cstdio>
#include <fstream>
#include <iostream>
#include <string>

extern "C" const char __executable_start[];

#define RETURN_ADDRESS reinterpret_cast<uintptr_t>(__builtin_return_address(0))

namespace shop {

volatile uintptr_t in_dropped;
volatile uintptr_t in_listed;
volatile uintptr_t in_main;
volatile uintptr_t stale;

// clang-format off
[[gnu::noinline]] void fault() { in_dropped = RETURN_ADDRESS; }  // line: fault
// clang-format on

[[gnu::noinline]] void returned_long_ago() {
  stale = RETURN_ADDRESS;
}

[[gnu::always_inline]] inline void weigh() {
  fault();  // line: weigh
}

[[gnu::noinline]] void dropped() {
#ifdef REBUILT
  for (int i = 0; i < 3; ++i) std::fflush(stdout);
#endif
  weigh();  // line: dropped
  in_listed = RETURN_ADDRESS;
}

[[gnu::always_inline]] inline void pack() {
  dropped();  // line: pack
}

[[gnu::noinline]] void listed() {
  returned_long_ago();
  pack();  // line: listed
  in_main = RETURN_ADDRESS;
}

// What a signal handler returns to.
#ifdef __x86_64__
asm(".text\nsignal_return: mov $15, %rax\nsyscall\n");
#define PLATFORM "linux-amd64"
#else
asm(".text\nsignal_return: mov x8, #139\nsvc #0\n");
#define PLATFORM "linux-aarch64"
#endif
extern "C" const char signal_return[];

}  // namespace shop

int main() {
  using namespace shop;
  listed();  // line: main
  const auto base = reinterpret_cast<uintptr_t>(__executable_start);
  const auto pc = reinterpret_cast<uintptr_t>(&fault);
  const auto start = reinterpret_cast<uintptr_t>(&listed);
  std::printf("#\n# A fatal error has been detected by the Java Runtime Environment:\n#\n");
  std::printf("#  SIGSEGV (0xb) at pc=0x%016" PRIxPTR ", pid=7, tid=8\n#\n", pc);
  std::printf("# Java VM: OpenJDK 64-Bit Server VM (99.1+2, mixed mode, g1 gc, " PLATFORM ")\n# Problematic frame:\n");
  std::printf("# C  [subject+0x%" PRIxPTR "]  shop::fault()+0x0\n#\n\n", pc - base);
  std::printf("Native frames: (J=compiled Java code, j=interpreted, Vv=VM code, C=native code)\n");
  std::printf("C  [subject+0x%" PRIxPTR "]  shop::fault()+0x0\n", pc - base);
  std::printf("C  [subject+0x%" PRIxPTR "]  shop::listed()+0x%" PRIxPTR "\n", in_listed - base, in_listed - start);
  std::printf("j  Shop.sell()V+3\nC  [subject+0x%" PRIxPTR "]\n", in_main - base);
  std::printf("C  [subject+0x%" PRIxPTR "]\n", reinterpret_cast<uintptr_t>(signal_return) - base);
  std::printf("C  0x%016" PRIxPTR "\n\nTop of Stack: (sp=0x00007f0000001000)\n", pc);
  std::printf("0x00007f0000001000:   %016" PRIxPTR " %016" PRIxPTR "\n", stale, start + 1);
  std::printf("0x00007f0000001010:   %016" PRIxPTR " %016" PRIxPTR "\n\n", in_dropped, in_listed);
  std::printf("Instructions: (pc=0x%016" PRIxPTR ")\n0x%016" PRIxPTR ":  ", pc, pc);
  for (int i = 0; i < 16; ++i) std::printf(" %02x", reinterpret_cast<const uint8_t*>(pc)[i]);
  std::cout << "\n\nDynamic libraries:\n" << std::ifstream("/proc/self/maps").rdbuf() << "\nEND.\n";
}
