// Finds the thread that holds a lock, with no safepoint. As with WaiterReader, any answer may be "not known".
#pragma once

#include <span>

#include "hotspot/threads/virtual_thread_list.hpp"

namespace hotseam::hotspot {

struct OwnerLayout {
  Offset owner = 0;               // these two in an ObjectMonitor
  Offset stack_locker = kAbsent;  // from JDK 24 on, until locking on the stack was removed
  Offset stack_base = 0;          // the rest in a JavaThread
  Offset stack_size = 0;
  Offset state = 0;
  Offset owner_id = kAbsent;  // from JDK 24 on, an owner is the id of a java.lang.Thread
  Offset lock_stack_top = kAbsent;
  Offset lock_stack_base = 0;
  Offset mirror = 0;  // in a class
  std::optional<JdkClasses> classes;
};

Result<OwnerLayout> read_owner_layout(const VmStructs& structs, const VmLayout& vm);

struct LockOwner {
  enum class Kind : uint8_t { none, unknown, found };

  Kind kind = Kind::unknown;
  WaiterPlace place;
  // It still holds the lock while the four bytes there have that value.
  Address word = 0;
  uint32_t value = 0;
};

class OwnerReader {
 public:
  OwnerReader(WaiterReader& reader, const OwnerLayout& layout) : reader_(reader), layout_(layout) {}

  LockOwner of_monitor(Address record, std::span<const Address> java_threads);
  // For a lock of java.util.concurrent. One that is shared, as by readers, has no owner that could be known.
  LockOwner of_synchronizer(Address lock);
  bool may_have_owner(Address blocker) { return reader_.field(blocker, "exclusiveOwnerThread") != 0; }

  // Whether a safepoint would have to wait for it: it is in Java code or in the JVM.
  bool is_unsafe(Address java_thread) const;

 private:
  bool has_on_stack(Address java_thread, Address address) const;
  bool has_on_lock_stack(Address java_thread, Address object) const;
  bool has_frozen_lock(Address virtual_thread, Address object);

  WaiterReader& reader_;
  const OwnerLayout layout_;
  std::optional<VirtualThreadList> virtual_threads_;
};

}  // namespace hotseam::hotspot
