#include "agent/inspect/inspector.hpp"

namespace hotseam::agent {

Result<InspectorLayout> read_inspector_layout(const Sampler& sampler, const hotspot::VmStructs& structs) {
  if (sampler.threads == nullptr) return Error{"this JVM's threads cannot be read"};
  const Result<hotspot::WaiterLayout> waiters = hotspot::read_waiter_layout(structs, sampler.vm);
  if (!waiters) return waiters.error();
  const Result<hotspot::OwnerLayout> owners = hotspot::read_owner_layout(structs, sampler.vm);
  if (!owners) return owners.error();
  return InspectorLayout{*waiters, *owners};
}

ThreadLook Inspector::look_at(const hotspot::WaiterPlace& place) {
  if (place.java_thread == 0) return look_at_unmounted(place);
  ThreadLook look{.tid = hotspot::tid_of(sampler_.memory(), sampler_.vm, place.java_thread)};
  if (look.tid <= 0) return look;
  // The clock of a thread that is on a core moves between any two readings.
  const auto has_moved = [&] { return read_clock(cpu_clock_of(look.tid)) != look.cpu_ns; };
  look.cpu_ns = read_clock(cpu_clock_of(look.tid));
  if (look.cpu_ns == 0 || has_moved()) return look;
  const KernelState state = read_kernel_state(look.tid);
  if (state.kind == KernelState::Kind::running) {
    look.activity = ThreadLook::Activity::runnable;
    return look;
  }
  look.stack = walk_waiter(sampler_, place, state);
  look.stack.label = state_label(state, place.status);
  if (has_moved()) return look;
  look.activity = ThreadLook::Activity::blocked;
  send_vm_name(sampler_, look.tid, place.java_thread);
  return look;
}

ThreadLook Inspector::look_at_unmounted(const hotspot::WaiterPlace& place) {
  using State = hotspot::WaiterPlace::State;
  ThreadLook look{.stack = walk_waiter(sampler_, place)};
  if (reader_.locate_object(place.object).continuation != place.continuation) return look;
  look.activity = ThreadLook::Activity::blocked;
  // One that has been unparked lacks only a carrier.
  const bool is_unparked = reader_.value<uint8_t>(place.object, "parkPermit") != 0;
  look.stack.label = place.state == State::blocked_on_monitor ? kMonitorState
                     : place.state == State::in_object_wait   ? kWaitingState
                     : is_unparked                            ? kNoCoreState
                                                              : kParkedState;
  return look;
}

AwaitedLock Inspector::lock_awaited_by(const hotspot::WaiterPlace& place) {
  if (place.state != hotspot::WaiterPlace::State::blocked_on_monitor) return {reader_.blocker_of(place)};
  const unwind::Address monitor = reader_.monitor_record_of(place);
  return {reader_.object_of_monitor(monitor), monitor};
}

hotspot::LockOwner Inspector::owner_of(const AwaitedLock& lock) {
  return lock.monitor != 0 ? owners_.of_monitor(lock.monitor, java_threads()) : owners_.of_synchronizer(lock.object);
}

std::string Inspector::class_of(const AwaitedLock& lock) const {
  std::string name = reader_.class_name(lock.object);
  return name.empty() ? "unknown class" : name;
}

std::string Inspector::name_of(const hotspot::WaiterPlace& place) const {
  unwind::Reads in(reader_.memory());
  hotspot::ThreadName name;
  name.size = hotspot::read_java_name(in, reader_.threads(), place.object, name.text).value_or(0);
  if (name.size == 0 && place.virtual_id != 0) return "vthread=" + std::to_string(place.virtual_id);
  return {name.text.data(), name.size};
}

std::span<const unwind::Address> Inspector::java_threads() {
  if (!java_threads_.empty()) return java_threads_;
  for (const ThreadClock& clock : std::span(sampler_.tables.clocks.data(), sampler_.tables.used_clocks)) {
    const unwind::Address guess = clock.tid != 0 ? clock.vm_thread.load() : 0;
    const hotspot::ThreadView thread(reader_.memory(), sampler_.vm, reader_.threads(), guess);
    if (guess != 0 && thread.is_java_thread() && thread.tid() == clock.tid) java_threads_.push_back(guess);
  }
  return java_threads_;
}

}  // namespace hotseam::agent
