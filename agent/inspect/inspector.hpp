// Looks at Java threads from one of our own, with no safepoint and no signal: what each is doing, and who it waits for.
// One thread at a time may use it, inside an open Gate.
#pragma once

#include "agent/inspect/waiter_stack.hpp"
#include "hotspot/threads/owner_reader.hpp"

namespace hotseam::agent {

struct InspectorLayout {
  hotspot::WaiterLayout waiters;
  hotspot::OwnerLayout owners;
};

Result<InspectorLayout> read_inspector_layout(const Sampler& sampler, const hotspot::VmStructs& structs);

struct ThreadLook {
  enum class Activity : uint8_t {
    on_core,
    runnable,  // it is not on a core, perhaps only because the looking thread is
    blocked,
  };

  Activity activity = Activity::on_core;
  int tid = 0;  // these two unless it is unmounted
  uint64_t cpu_ns = 0;
  WaiterStack stack;  // if it is blocked; the label is its state
};

struct AwaitedLock {
  unwind::Address object = 0;   // the lock, or whatever else the thread has parked on
  unwind::Address monitor = 0;  // the JVM's record, if it is a monitor

  explicit operator bool() const { return object != 0; }
};

class Inspector {
 public:
  Inspector(Sampler& sampler, const InspectorLayout& layout)
      : sampler_(sampler),
        reader_(sampler.memory(), layout.waiters, *sampler.threads),
        owners_(reader_, layout.owners) {}

  Sampler& sampler() const { return sampler_; }
  hotspot::WaiterReader& reader() { return reader_; }
  hotspot::OwnerReader& owners() { return owners_; }

  ThreadLook look_at(const hotspot::WaiterPlace& place);
  AwaitedLock lock_awaited_by(const hotspot::WaiterPlace& place);
  hotspot::LockOwner owner_of(const AwaitedLock& lock);
  std::string class_of(const AwaitedLock& lock) const;
  std::string name_of(const hotspot::WaiterPlace& place) const;

  // The JVM's records of its Java threads. They are listed again after `forget_threads`.
  std::span<const unwind::Address> java_threads();
  void forget_threads() { java_threads_.clear(); }

 private:
  ThreadLook look_at_unmounted(const hotspot::WaiterPlace& place);

  Sampler& sampler_;
  hotspot::WaiterReader reader_;
  hotspot::OwnerReader owners_;
  std::vector<unwind::Address> java_threads_;
};

}  // namespace hotseam::agent
