// The library is linked with its own C++ runtime and exports none of these, so they serve the agent alone.
#include <new>

#include "agent/support/private_heap.hpp"

namespace {

constinit hotseam::agent::PrivateHeap g_heap;

}  // namespace

void* operator new(size_t size) {
  void* memory = g_heap.allocate(size);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void operator delete(void* memory) noexcept {
  g_heap.release(memory);
}

void operator delete(void* memory, size_t /*size*/) noexcept {
  g_heap.release(memory);
}
