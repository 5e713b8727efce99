#include "agent/support/private_heap.hpp"

#include <sys/mman.h>
#include <unistd.h>
#include <algorithm>

#include <bit>
#include <cstdint>
#include <cstring>
#include <utility>

namespace hotseam::agent {

void* zeroed_pages(size_t size) {
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) return nullptr;
  madvise(pages, size, MADV_NOHUGEPAGE);
  return pages;
}

void fill_pages(void* pages, size_t size) {
  constexpr int kPopulateWrite = 23;  // since Linux 5.14
  madvise(pages, size, MADV_HUGEPAGE);
  madvise(pages, size, kPopulateWrite);
  // A handler must never wait for the kernel to find a huge page.
  madvise(pages, size, MADV_NOHUGEPAGE);
}

void zero_pages(void* memory, size_t size) {
  // The kernel would round the end up, over whatever shares the last page.
  const auto page = static_cast<size_t>(getpagesize());
  auto* start = static_cast<char*>(memory);
  const size_t head = std::min(size, -reinterpret_cast<uintptr_t>(start) % page);
  const size_t whole = (size - head) / page * page;
  // The kernel refuses where the application has locked its memory.
  const size_t given_back = madvise(start + head, whole, MADV_DONTNEED) == 0 ? whole : 0;
  std::memset(start, 0, head);
  std::memset(start + head + given_back, 0, size - head - given_back);
}

void* PrivateHeap::allocate(size_t size) {
  if (size > SIZE_MAX / 4) return nullptr;
  size = std::bit_ceil(size + sizeof(Header) + 1);
  Header* block = size > kLargestKept ? static_cast<Header*>(zeroed_pages(size)) : take_block(size);
  if (block == nullptr) return nullptr;
  block->size = size;
  return block + 1;
}

void PrivateHeap::release(void* memory) {
  if (memory == nullptr) return;
  Header* block = static_cast<Header*>(memory) - 1;
  if (block->size > kLargestKept) {
    munmap(block, block->size);
    return;
  }
  const std::lock_guard lock(mutex_);
  block->next_free = std::exchange(free_[std::countr_zero(block->size)], block);
}

PrivateHeap::Header* PrivateHeap::take_block(size_t size) {
  const std::lock_guard lock(mutex_);
  Header*& first_free = free_[std::countr_zero(size)];
  if (first_free != nullptr) return std::exchange(first_free, first_free->next_free);
  if (unused_size_ < size) {
    void* region = zeroed_pages(kRegionSize);
    if (region == nullptr) return nullptr;
    unused_ = static_cast<char*>(region);
    unused_size_ = kRegionSize;
  }
  unused_size_ -= size;
  return reinterpret_cast<Header*>(std::exchange(unused_, unused_ + size));
}

}  // namespace hotseam::agent
