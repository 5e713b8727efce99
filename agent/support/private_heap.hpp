#pragma once

#include <array>
#include <cstddef>
#include <mutex>

namespace hotseam::agent {

// The agent's own heap, apart from malloc's. A JNI library that corrupts that one, or crashes holding its lock, must
// not keep the recording from being closed. Blocks are powers of two, and freed ones are kept for their size.
class PrivateHeap {
 public:
  // Aligned to 16 bytes. Null if there is no memory.
  void* allocate(size_t size);
  void release(void* memory);

 private:
  struct Header {
    size_t size;  // of the block, with the header
    Header* next_free;
  };

  static constexpr size_t kLargestKept = 256 * 1024;
  // Far more than the agent needs, so that it need not ask for more when the process has run out.
  static constexpr size_t kRegionSize = 8 * 1024 * 1024;

  Header* take_block(size_t size);

  std::mutex mutex_;
  std::array<Header*, 65> free_{};  // by the logarithm of the size
  char* unused_ = nullptr;
  size_t unused_size_ = 0;
};

// Pages that cost nothing until they are touched, or null.
void* zeroed_pages(size_t size);
// Touches them all now, as huge pages where the system has some. It is only a hint.
void fill_pages(void* pages, size_t size);
// Zeroes a part of such pages, and returns the whole ones in it to the system.
void zero_pages(void* memory, size_t size);

}  // namespace hotseam::agent
