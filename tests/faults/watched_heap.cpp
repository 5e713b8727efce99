#include "tests/faults/watched_heap.hpp"

#include <atomic>
#include <cstdlib>
#include <new>

namespace hotseam::test {
namespace {

std::atomic<bool> g_is_watching;
std::atomic<uint64_t> g_first_refused;
std::atomic<uint64_t> g_last_refused;
std::atomic<uint64_t> g_requests;
std::atomic<uint64_t> g_bytes;
std::atomic<int64_t> g_live_blocks;

void* take_block(size_t size, size_t alignment) {
  void* block = nullptr;
  if (!WatchedHeap::grants(size) || posix_memalign(&block, alignment, size) != 0) return nullptr;
  ++g_live_blocks;
  return block;
}

void* take_block_or_throw(size_t size, size_t alignment) {
  void* block = take_block(size, alignment);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void give_back(void* block) {
  if (block != nullptr) --g_live_blocks;
  std::free(block);
}

}  // namespace

WatchedHeap::WatchedHeap(Shortage shortage) {
  g_first_refused = shortage.first;
  g_last_refused = shortage.lasts ? UINT64_MAX : shortage.first;
  g_requests = g_bytes = 0;
  g_is_watching = true;
}

WatchedHeap::~WatchedHeap() {
  g_is_watching = false;
}

bool WatchedHeap::has_refused() {
  return g_requests > g_first_refused;
}

uint64_t WatchedHeap::bytes_requested() {
  return g_bytes;
}

int64_t WatchedHeap::live_blocks() {
  return g_live_blocks;
}

bool WatchedHeap::grants(size_t size) {
  if (!g_is_watching) return true;
  g_bytes += size;
  const uint64_t number = g_requests++;
  return number < g_first_refused || number > g_last_refused;
}

}  // namespace hotseam::test

// The sanitizers have every form of their own, so none can be left to call another.
void* operator new(size_t size) {
  return hotseam::test::take_block_or_throw(size, alignof(std::max_align_t));
}
void* operator new(size_t size, std::align_val_t alignment) {
  return hotseam::test::take_block_or_throw(size, static_cast<size_t>(alignment));
}
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return hotseam::test::take_block(size, alignof(std::max_align_t));
}
void operator delete(void* block) noexcept {
  hotseam::test::give_back(block);
}
void operator delete(void* block, size_t /*size*/) noexcept {
  hotseam::test::give_back(block);
}
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept {
  hotseam::test::give_back(block);
}
void operator delete(void* block, size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  hotseam::test::give_back(block);
}
