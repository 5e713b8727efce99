// Linked as the agent is: an exception must find its handler through agent/support/find_object.cpp, also past libc's
// frames.
#include <array>
#include <cstdio>
#include <cstdlib>
#include <new>

int main() {
  std::array numbers{2, 1};
  try {
    std::qsort(numbers.data(), numbers.size(), sizeof(int),
               [](const void*, const void*) -> int { throw std::bad_alloc(); });
  } catch (const std::bad_alloc&) {
    return 0;
  }
  std::puts("nothing was thrown");
  return 1;
}
