#pragma once

#include <sys/uio.h>

#include "unwind/memory.hpp"
#include "unwind/x86_64/system_call.hpp"

extern "C" {
struct HotseamGuardedValue {
  uint64_t value;
  uint64_t ok;
};
HotseamGuardedValue hotseam_guarded_load8(uint64_t address);
HotseamGuardedValue hotseam_guarded_load4(uint64_t address);
HotseamGuardedValue hotseam_guarded_load2(uint64_t address);
HotseamGuardedValue hotseam_guarded_load1(uint64_t address);
HotseamGuardedValue hotseam_guarded_copy(void* to, uint64_t from, uint64_t unused, size_t size);
}

namespace hotseam::unwind {

// This process's own memory.
class ProcessMemory {
 public:
  // Plain loads, which need install_fault_guard() and SIGSEGV unblocked.
  static ProcessMemory guarded() { return ProcessMemory(0); }
  // A system call for each read. It is far slower, and never faults.
  static ProcessMemory through_kernel() { return ProcessMemory(system_call(SYS_getpid)); }

  template <class T>
  bool read(Address address, T& value) const {
    static_assert(std::is_integral_v<T>);
    if (pid_ != 0) [[unlikely]] {
      return copy(address, &value, sizeof value);
    }
    // Null with a small offset is the usual bad pointer, and a fault costs microseconds.
    if (address < kFirstPage) return false;
    const HotseamGuardedValue loaded = sizeof value == 8   ? hotseam_guarded_load8(address)
                                       : sizeof value == 4 ? hotseam_guarded_load4(address)
                                       : sizeof value == 2 ? hotseam_guarded_load2(address)
                                                           : hotseam_guarded_load1(address);
    value = static_cast<T>(loaded.value);
    return loaded.ok != 0;
  }

  bool copy(Address address, void* buffer, size_t size) const {
    if (pid_ == 0) return hotseam_guarded_copy(buffer, address, 0, size).ok != 0;
    const iovec to{buffer, size};
    const iovec from{reinterpret_cast<void*>(address), size};
    return system_call(SYS_process_vm_readv, pid_, &to, 1, &from, 1, 0) == static_cast<long>(size);
  }

 private:
  static constexpr Address kFirstPage = 4096;

  explicit ProcessMemory(long pid) : pid_(pid) {}

  long pid_;
};

}  // namespace hotseam::unwind
