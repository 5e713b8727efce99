// Reads what a Java thread is waiting for, from a thread that cannot call the JVM. The collector may be moving objects
// meanwhile, so each one is checked, and any answer may be "not known".
#pragma once

#include <map>
#include <string>
#include <unordered_set>

#include "hotspot/heap/java_heap.hpp"
#include "hotspot/threads/threads.hpp"
#include "unwind/process_memory.hpp"

namespace hotseam::hotspot {

struct Waiter {
  uint64_t id = 0;          // Java's
  Address java_thread = 0;  // of a platform thread
  Address reference = 0;    // to a virtual thread: a weak one of JNI
};

// Where a waiter is now.
struct WaiterPlace {
  enum class State : uint8_t { unknown, gone, blocked_on_monitor, in_object_wait, other };

  State state = State::unknown;
  Address object = 0;        // its java.lang.Thread
  Address java_thread = 0;   // its own or its carrier's; 0 if it is unmounted
  Address continuation = 0;  // if it is unmounted
  uint64_t virtual_id = 0;
  uint32_t status = 0;  // JVMTI's bits, of its own or its carrier's thread
};

struct WaiterLayout {
  ValueLayout values;
  Offset pending_monitor = 0;  // these two in a JavaThread
  Offset waiting_monitor = 0;
  Offset monitor_object = 0;
};

Result<WaiterLayout> read_waiter_layout(const VmStructs& structs, const VmLayout& vm);

class WaiterReader {
 public:
  WaiterReader(const unwind::ProcessMemory& memory, const WaiterLayout& layout, const ThreadLayout& threads)
      : memory_(memory), layout_(layout), threads_(threads), heap_(memory_, layout_.values) {}
  WaiterReader(const WaiterReader&) = delete;
  WaiterReader& operator=(const WaiterReader&) = delete;

  WaiterPlace locate(const Waiter& waiter);
  // The same for any java.lang.Thread, and for whichever thread runs on a JavaThread now.
  WaiterPlace locate_object(Address object);
  WaiterPlace locate_on(Address java_thread);

  // The ObjectMonitor that it is blocked on, or 0.
  Address monitor_record_of(const WaiterPlace& place);

  // These give an object, or 0 if there is none or it is not known.
  Address object_of_monitor(Address record) const;
  Address monitor_of(const WaiterPlace& place) { return object_of_monitor(monitor_record_of(place)); }
  Address blocker_of(const WaiterPlace& place) { return reference(place.object, "parkBlocker"); }
  Address lock_of_condition(Address blocker);

  // The java.lang.Threads in the queue of a lock of java.util.concurrent. A signal moves a thread there.
  std::unordered_set<Address> queued_threads(Address lock);

  // As the JVM spells it; empty if it is not known.
  std::string class_name(Address object) const;

  // Each is 0 if the object has no such field of the JDK's. `name` must be a literal.
  Address field(Address object, std::string_view name);
  Address reference(Address object, std::string_view name);
  template <class T>
  T value(Address object, std::string_view name) {
    const Address place = field(object, name);
    return place != 0 ? Reads(memory_).template get<T>(place) : 0;
  }

  const unwind::ProcessMemory& memory() const { return memory_; }
  const ValueLayout& values() const { return layout_.values; }
  const ThreadLayout& threads() const { return threads_; }
  const JavaHeap<unwind::ProcessMemory>& heap() const { return heap_; }

 private:
  WaiterPlace locate_virtual(const Waiter& waiter);
  WaiterPlace place_of_platform_thread(Address object, Address java_thread);

  const unwind::ProcessMemory memory_;
  const WaiterLayout layout_;
  const ThreadLayout& threads_;
  const JavaHeap<unwind::ProcessMemory> heap_;
  std::map<std::pair<Address, std::string_view>, uint32_t> offsets_;  // by class and name
};

}  // namespace hotseam::hotspot
