#include "hotspot/threads/waiter_reader.hpp"

#include <jvmti.h>

#include "hotspot/layout/vm_lookup.hpp"
#include "hotspot/threads/virtual_thread.hpp"

namespace hotseam::hotspot {
namespace {

using WaiterState = WaiterPlace::State;

// By VirtualThread.state. The states for monitors came in JDK 24.
WaiterState state_of_unmounted_thread(uint32_t state) {
  constexpr uint32_t kSuspended = 1 << 8, kBlocking = 12, kUnblocked = 14, kTimedWait = 18, kTerminated = 99;
  state &= ~kSuspended;
  if (state == kTerminated) return WaiterState::gone;
  if (state < kBlocking || state > kTimedWait) return WaiterState::other;
  return state <= kUnblocked ? WaiterState::blocked_on_monitor : WaiterState::in_object_wait;
}

WaiterState state_with_status(uint32_t status) {
  if (status == JVMTI_THREAD_STATE_TERMINATED) return WaiterState::gone;
  if ((status & JVMTI_THREAD_STATE_ALIVE) == 0) return WaiterState::unknown;
  if ((status & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER) != 0) return WaiterState::blocked_on_monitor;
  return (status & JVMTI_THREAD_STATE_IN_OBJECT_WAIT) != 0 ? WaiterState::in_object_wait : WaiterState::other;
}

}  // namespace

Result<WaiterLayout> read_waiter_layout(const VmStructs& structs, const VmLayout& vm) {
  const Result<ValueLayout> values = read_value_layout(structs, vm);
  if (!values) return values.error();
  VmLookup lookup(structs);
  const WaiterLayout layout{*values,
                            lookup.offset({"JavaThread::_current_pending_monitor", "Thread::_current_pending_monitor"}),
                            lookup.offset({"JavaThread::_current_waiting_monitor", "Thread::_current_waiting_monitor"}),
                            lookup.offset({"ObjectMonitor::_object"})};
  return lookup.if_complete(layout);
}

Address WaiterReader::field(Address object, std::string_view name) {
  constexpr int kMostSuperclasses = 256;
  constexpr size_t kMostOffsets = 4096;
  const HeapObject found = heap_.object_at(object);
  if (found.state != HeapObject::State::valid || found.length >= 0) return 0;
  auto known = offsets_.find({found.klass, name});
  if (known == offsets_.end()) {
    Reads in(memory_);
    uint32_t offset = 0;
    Address holder = found.klass;
    for (int i = 0; holder != 0 && offset == 0 && i < kMostSuperclasses; ++i) {
      const ClassView view(in, layout_.values.classes, holder);
      holder = view.super();
      // The fields wanted are the JDK's, and an application's subclass may reuse a name.
      if (!in.equals({view.name().address, 5}, "java/") && !in.equals({view.name().address, 4}, "jdk/")) continue;
      view.for_each_field([&](const Field& candidate) {
        if (!candidate.is_static && in.equals(candidate.name, name)) offset = candidate.offset;
      });
    }
    if (!in.ok()) return 0;
    if (offsets_.size() == kMostOffsets) offsets_.clear();
    known = offsets_.emplace(std::pair(found.klass, name), offset).first;
  }
  return known->second != 0 ? found.address + known->second : 0;
}

Address WaiterReader::reference(Address object, std::string_view name) {
  const Address place = field(object, name);
  Reads in(memory_);
  return place != 0 ? References(in, threads_.references).in_field(place) : 0;
}

WaiterPlace WaiterReader::place_of_platform_thread(Address object, Address java_thread) {
  const Address holder = reference(object, "holder");
  const auto status = value<uint32_t>(field(holder, "threadStatus") != 0 ? holder : object, "threadStatus");
  return {.state = state_with_status(status), .object = object, .java_thread = java_thread, .status = status};
}

WaiterPlace WaiterReader::locate(const Waiter& waiter) {
  if (waiter.reference != 0) return locate_virtual(waiter);
  const VmLayout& vm = layout_.values.vm;
  Reads in(memory_);
  const Address object = ThreadView(memory_, vm, threads_, waiter.java_thread).object(in);
  if (value<uint64_t>(object, "tid") != waiter.id) return {};
  // A carrier has the state of the thread that it carries, which is a waiter of its own.
  VirtualThread carried;
  read_virtual_thread(memory_, vm, &threads_, waiter.java_thread, carried, true);
  if (carried.id != 0) return {WaiterState::other, object, waiter.java_thread};
  return place_of_platform_thread(object, waiter.java_thread);
}

WaiterPlace WaiterReader::locate_virtual(const Waiter& waiter) {
  constexpr Address kTag = 3;
  Reads in(memory_);
  const Address object = References(in, threads_.references).in_handle(waiter.reference & ~kTag);
  if (object == 0 && in.ok()) return {WaiterState::gone};
  return value<uint64_t>(object, "tid") == waiter.id ? locate_object(object) : WaiterPlace{};
}

WaiterPlace WaiterReader::locate_object(Address object) {
  if (field(object, "carrierThread") == 0) {
    const auto java_thread = value<Address>(object, "eetop");
    return java_thread != 0 ? place_of_platform_thread(object, java_thread) : WaiterPlace{};
  }
  const auto id = value<uint64_t>(object, "tid");
  const Address carrier = reference(object, "carrierThread");
  const WaiterState own = state_of_unmounted_thread(value<uint32_t>(object, "state"));
  if (carrier == 0) return {own, object, 0, reference(object, "cont"), id};
  const auto java_thread = value<Address>(carrier, "eetop");
  if (java_thread == 0) return {};
  WaiterPlace place = place_of_platform_thread(carrier, java_thread);
  place.object = object;
  place.virtual_id = id;
  return place;
}

WaiterPlace WaiterReader::locate_on(Address java_thread) {
  Reads in(memory_);
  const ContinuationLayout& continuations = threads_.continuations;
  if (continuations.entry != kAbsent && in.word(java_thread + continuations.entry) != 0) {
    return locate_object(
        References(in, threads_.references).in_handle(in.word(java_thread + continuations.mounted_thread)));
  }
  return place_of_platform_thread(ThreadView(memory_, layout_.values.vm, threads_, java_thread).object(in),
                                  java_thread);
}

Address WaiterReader::monitor_record_of(const WaiterPlace& place) {
  Reads in(memory_);
  if (place.java_thread != 0) {
    const Address pending = in.word(place.java_thread + layout_.pending_monitor);
    return pending != 0 ? pending : in.word(place.java_thread + layout_.waiting_monitor);
  }
  // An unmounted thread has a node in the monitor's queue. VMStructs does not describe that, so the answer is checked.
  const auto node = value<Address>(place.object, "objectWaiter");
  for (const Offset offset : {32, 40}) {
    const Address record = node != 0 ? in.word(node + offset) : 0;
    if (heap_.object_at(object_of_monitor(record)).state == HeapObject::State::valid) return record;
  }
  return 0;
}

Address WaiterReader::object_of_monitor(Address record) const {
  if (record == 0) return 0;
  Reads in(memory_);
  const References references(in, threads_.references);
  const Address holder = in.word(record + layout_.monitor_object);
  // A monitor got a handle in the same JDK as a thread did.
  return layout_.values.vm.thread.object_is_handle ? references.in_handle(holder) : references.current(holder);
}

Address WaiterReader::lock_of_condition(Address blocker) {
  return field(blocker, "firstWaiter") != 0 ? reference(blocker, "this$0") : 0;
}

std::unordered_set<Address> WaiterReader::queued_threads(Address lock) {
  constexpr int kMostNodes = 1 << 20;
  std::unordered_set<Address> threads;
  const Address head = reference(lock, "head");
  Address node = reference(lock, "tail");
  for (int i = 0; node != 0 && node != head && i < kMostNodes; ++i, node = reference(node, "prev")) {
    threads.insert(reference(node, field(node, "waiter") != 0 ? "waiter" : "thread"));
  }
  return threads;
}

std::string WaiterReader::class_name(Address object) const {
  const TextRef name = heap_.object_at(object).class_name;
  std::string text(name.size, 0);
  return memory_.copy(name.address, text.data(), text.size()) ? text : "";
}

}  // namespace hotseam::hotspot
