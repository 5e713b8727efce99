#pragma once

#include <sys/uio.h>

#include "unwind/arch.hpp"
#include "unwind/common/memory.hpp"

namespace hotseam::unwind {

// This process's own memory.
class ProcessMemory {
 public:
  // Plain loads, which need install_fault_guard() and SIGSEGV unblocked.
  static ProcessMemory guarded() { return ProcessMemory(0); }
  // A system call for each read. It is far slower, and never faults.
  static ProcessMemory through_kernel() { return ProcessMemory(system_call(SYS_getpid)); }

  template <class T>
  [[gnu::always_inline]] bool read(Address address, T& value) const {
    static_assert(std::is_integral_v<T>);
    if (address > lowest_plain_address_) [[likely]] {
      return guarded_load(address, value);
    }
    const std::optional<uint64_t> word = read_otherwise(address, sizeof value);
    value = static_cast<T>(word.value_or(0));
    return word.has_value();
  }

  bool copy(Address address, void* buffer, size_t size) const {
    if (pid_ == 0) return hotseam_guarded_copy(buffer, address, 0, size) != 0;
    const iovec to{buffer, size};
    const iovec from{reinterpret_cast<void*>(address), size};
    return system_call(SYS_process_vm_readv, pid_, &to, 1, &from, 1, 0) == static_cast<long>(size);
  }

 private:
  // Null with a small offset is the usual bad pointer, and a fault costs microseconds.
  static constexpr Address kFirstPage = 4096;

  explicit ProcessMemory(long pid) : pid_(pid), lowest_plain_address_(pid == 0 ? kFirstPage - 1 : ~Address{0}) {}

  [[gnu::noinline, gnu::cold]] std::optional<uint64_t> read_otherwise(Address address, size_t size) const {
    uint64_t word = 0;
    return pid_ != 0 && copy(address, &word, size) ? std::optional(word) : std::nullopt;
  }

  long pid_;
  Address lowest_plain_address_;
};

}  // namespace hotseam::unwind
