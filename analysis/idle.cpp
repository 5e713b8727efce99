#include "analysis/idle.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "profile/ownership.hpp"

namespace hotseam {
namespace {

// What a frame says about a wait above it.
enum Sign : uint8_t {
  kInJava = 1,
  kInApplication = 2,
  kInJvm = 4,
  kAwaitsWork = 8,
  kRunsJob = 16,
  kTakesLock = 32,
};

struct MethodSign {
  std::string_view pattern;
  Sign sign;
};

constexpr auto kMethodSigns = std::to_array<MethodSign>({
    {"*/ThreadPoolExecutor.getTask", kAwaitsWork},
    {"*/ForkJoinPool.awaitWork", kAwaitsWork},
    {"java/lang/ref/ReferenceQueue.remove", kAwaitsWork},
    {"java/net/ServerSocket.accept", kAwaitsWork},
    {"sun/nio/ch/ServerSocketChannelImpl.accept", kAwaitsWork},
    {"sun/nio/ch/SelectorImpl.lockAndDoSelect", kAwaitsWork},
    {"sun/nio/fs/AbstractWatchService.*", kAwaitsWork},
    {"io/netty/channel/*Native.epollWait*", kAwaitsWork},
    {"io/netty/*.takeTask", kAwaitsWork},
    {"org/eclipse/jetty/*.idleJobPoll", kAwaitsWork},
    {"org/eclipse/jetty/*.reservedWait", kAwaitsWork},
    {"org/eclipse/jetty/*ReservedThread.waitForTask", kAwaitsWork},
    {"org/jboss/threads/*PoolThreadNode.park", kAwaitsWork},
    {"kotlinx/coroutines/*Worker.park", kAwaitsWork},
    {"*/ThreadPoolExecutor.runWorker", kRunsJob},
    {"*/ForkJoinTask.doExec", kRunsJob},
    {"jdk/internal/vm/Continuation.enter", kRunsJob},
    {"org/eclipse/jetty/*.runJob", kRunsJob},
    {"java/util/concurrent/*Lock.lock*", kTakesLock},
    {"java/util/concurrent/*Lock.*Lock", kTakesLock},
    {"java/util/concurrent/Semaphore.*cquire*", kTakesLock},
});

uint8_t signs_of(const Function& function) {
  if (function.language != Function::Language::java) return function.library == "libjvm.so" ? kInJvm : 0;
  uint8_t signs = kInJava | (rank_of_class(function.class_name) == Rank::application ? kInApplication : 0);
  const std::string name = function.class_name + "." + function.name;
  for (const auto& [pattern, sign] : kMethodSigns) signs |= matches_pattern(pattern, name) ? sign : 0;
  return signs;
}

}  // namespace

Occupations::Occupations(const View& view) {
  if (view.measure.event != Event::wall) return;
  std::vector<uint8_t> of_function(view.functions.size());
  std::ranges::transform(view.functions, of_function.begin(), signs_of);
  std::vector<uint8_t> signs(view.stacks.size());
  of_stack_.resize(signs.size());
  for (uint32_t stack = 1; stack < signs.size(); ++stack) {
    const Frame& frame = view.top_frame(stack);
    const uint8_t has = signs[stack] = signs[view.stacks.parent(stack)] | of_function[frame.function];
    const std::string& state = view.functions[frame.function].name;
    if (frame.kind != FrameKind::label || state == "[running]" || state == "[no core]") continue;
    const bool is_java = (has & kInJava) != 0;
    const bool is_held_up = (has & kTakesLock) != 0 || state == "[blocked on a monitor]";
    const bool is_own_choice = state == "[sleeping]" || state == "[waiting]" || state == "[parked]";
    const bool is_housekeeping = is_java ? (has & (kInApplication | kRunsJob)) == 0 : (has & kInJvm) != 0;
    if ((has & kAwaitsWork) != 0 || (is_housekeeping && !is_held_up)) {
      of_stack_[stack] = Verdict::idle;
    } else if (!is_held_up && (has & kRunsJob) == 0 && (is_own_choice || !is_java)) {
      of_stack_[stack] = Verdict::pause;
    }
  }
  for (const ViewThread& thread : view.threads) is_profiler_.push_back(thread.name.starts_with("hotseam "));
  find_background_threads(view);
}

// Such as a main thread that waits for its server to stop, or a loop that sleeps between short chores.
void Occupations::find_background_threads(const View& view) {
  is_background_.resize(view.threads.size());
  std::vector<uint64_t> all(view.threads.size());
  std::vector<uint64_t> working(all.size());
  for (const ViewSample& sample : view.samples) {
    all[sample.thread] += sample.count;
    if (of_stack_[sample.stack] == Verdict::working) working[sample.thread] += sample.count;
  }
  uint64_t longest = 0;
  uint64_t work = 0;
  for (size_t thread = 0; thread < all.size(); ++thread) {
    longest = std::max(longest, all[thread]);
    if (!is_profiler_[thread]) work += working[thread];
  }
  // Where hardly anything works, the pauses are what makes the program slow.
  if (work < longest / 5) return;
  for (size_t thread = 0; thread < all.size(); ++thread) is_background_[thread] = working[thread] <= all[thread] / 20;
}

Occupation Occupations::of(uint32_t thread, uint32_t stack) const {
  if (of_stack_.empty()) return Occupation::working;
  // A thread that stands for many was added later.
  const bool is_known = thread < is_profiler_.size();
  if (is_known && is_profiler_[thread]) return Occupation::profiler;
  const Verdict verdict = of_stack_[stack];
  const bool is_idle = verdict == Verdict::idle || (verdict == Verdict::pause && is_known && is_background_[thread]);
  return is_idle ? Occupation::idle : Occupation::working;
}

uint64_t keep_working(const View& view, Selection& selection) {
  const Occupations occupations(view);
  const auto is_out = [&](const Selection::Entry& entry) {
    return occupations.of(entry.thread, entry.stack) != Occupation::working;
  };
  uint64_t out = 0;
  for (const Selection::Entry& entry : selection.entries) out += is_out(entry) ? entry.count : 0;
  if (out == selection.count) return 0;
  selection.entries.erase_if(is_out);
  selection.count -= out;
  return out;
}

}  // namespace hotseam
