// Time spent waiting for pthread mutexes and rwlocks.
#include <pthread.h>

#include <cerrno>

#include "agent/events/event_source.hpp"
#include "agent/events/lock/lock_capture.hpp"
#include "agent/patch/import_patch.hpp"
#include "agent/signal/gate.hpp"
#include "agent/signal/stack_sender.hpp"
#include "agent/support/c_library.hpp"
#include "unwind/own_frame.hpp"

namespace hotseam::agent {
namespace {

// All the functions take one pointer.
using LockCall = int (*)(void*);

struct LockFunction {
  std::string_view name;
  LockCall lock;
  LockCall try_lock;
};

// The hooks stay after a run, since a thread may be waiting in one. They then cost a load and a jump.
struct NativeLocks {
  alignas(64) std::atomic<bool> is_on{false};
  std::array<LockFunction, 3> functions{};
  std::atomic<uint64_t> interval_ns{0};
  std::atomic<uint64_t> dropped{0};
  alignas(64) std::atomic<uint64_t> short_waits_ns{0};
};
constinit NativeLocks g_native_locks;

[[gnu::noinline]] void send_native_wait(const LockFunction& function, uint64_t wait_ns, const unwind::Frame& caller) {
  const uint64_t amount = nanoseconds_stood_for(wait_ns, g_native_locks.interval_ns, g_native_locks.short_waits_ns);
  if (amount == 0) return;
  Sampler& sampler = *g_sampler;
  const Gate gate(sampler);
  if (!gate.is_open() || !g_native_locks.is_on) return;
  const MeasuredMessage measured{.amount = amount, .duration_ns = wait_ns};
  const StackRequest request{.tid = own_tid_by_c_library(),
                             .count = 1,
                             .most_sites = sampler.max_depth,
                             .event = Event::nativelock,
                             .details = {Outbox::head(measured), Outbox::text(function.name)},
                             .needs_spare_stack = true};
  if (!send_stack(sampler, caller, request)) ++g_native_locks.dropped;
}

[[gnu::noinline]] int lock_and_time(void* lock, const LockFunction& function) {
  if (const int error = function.try_lock(lock); error != EBUSY) return error;
  const uint64_t since_ns = monotonic_ns();
  const int error = function.lock(lock);
  send_native_wait(function, monotonic_ns() - since_ns, unwind::own_frame().caller());
  return error;
}

// It ends in a tail call, so that the stack of a wait begins with the application's frame.
template <size_t kIndex>
int on_lock(void* lock) {
  const LockFunction& function = g_native_locks.functions[kIndex];
  return g_native_locks.is_on.load(std::memory_order_relaxed) ? lock_and_time(lock, function) : function.lock(lock);
}

template <size_t kIndex, class Lock>
void hook_lock_function(std::string_view name, int (*lock)(Lock*), int (*try_lock)(Lock*)) {
  g_native_locks.functions[kIndex] = {name, reinterpret_cast<LockCall>(lock), reinterpret_cast<LockCall>(try_lock)};
  redirect_function(name, reinterpret_cast<void*>(lock), reinterpret_cast<void*>(on_lock<kIndex>));
}

class NativeLockSource final : public EventSource {
 public:
  void start(const SourceContext& context) override {
    degradations_ = &context.degradations;
    if (g_native_locks.functions[0].lock == nullptr) {
      hook_lock_function<0>("pthread_mutex_lock", pthread_mutex_lock, pthread_mutex_trylock);
      hook_lock_function<1>("pthread_rwlock_rdlock", pthread_rwlock_rdlock, pthread_rwlock_tryrdlock);
      hook_lock_function<2>("pthread_rwlock_wrlock", pthread_rwlock_wrlock, pthread_rwlock_trywrlock);
      // A forked child has no writer.
      run_in_forked_children([] { g_native_locks.is_on = false; });
    }
    g_native_locks.interval_ns = context.options.sampling.events.interval(Event::nativelock);
    // Starts at a random point of an interval, so that a short run is not rounded down.
    g_native_locks.short_waits_ns = monotonic_ns();
    g_native_locks.dropped = 0;
    g_native_locks.is_on = true;
  }

  void poll() override {
    if (degradations_ != nullptr) degradations_->report_if_any("nativelock-dropped", g_native_locks.dropped);
  }

  void stop() override { g_native_locks.is_on = false; }

 private:
  Degradations* degradations_ = nullptr;
};

}  // namespace

std::unique_ptr<EventSource> make_native_lock_source() {
  return std::make_unique<NativeLockSource>();
}

}  // namespace hotseam::agent
