// An allocator to preload. Its calloc goes through its own import of malloc, and its operators go past malloc.
#include <cstddef>
#include <cstring>

extern "C" {

void* __libc_malloc(size_t size);
void __libc_free(void* block);

void* malloc(size_t size) {
  return __libc_malloc(size);
}

void free(void* block) {
  __libc_free(block);
}

void* calloc(size_t count, size_t size) {
  size_t bytes = 0;
  void* block = __builtin_mul_overflow(count, size, &bytes) ? nullptr : malloc(bytes);
  return block != nullptr ? memset(block, 0, bytes) : nullptr;
}

}  // extern "C"

void* operator new[](size_t size) {
  return __libc_malloc(size);
}

void operator delete[](void* block) noexcept {
  __libc_free(block);
}

void operator delete[](void* block, size_t /*size*/) noexcept {
  __libc_free(block);
}
