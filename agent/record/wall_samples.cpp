#include "agent/record/wall_samples.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "agent/record/thread_state.hpp"
#include "base/units.hpp"

namespace hotseam::agent {

bool WallSamples::Intervals::join(const Intervals& later) {
  const bool follows = later.end_ns - later.duration_ns == end_ns && later.lacks_core == lacks_core;
  if (count != 0 && (!follows || later.count > UINT32_MAX - count)) return false;
  *this = {later.end_ns, duration_ns + later.duration_ns, count + later.count, later.is_running, later.lacks_core};
  return true;
}

void WallSamples::add(const RoundMessage& round, std::span<const uint32_t> tids) {
  const Intervals intervals{round.end_ns, round.duration_ns, round.count, round.is_running, round.lacks_core};
  for (const uint32_t tid : tids) {
    if (round.is_running) {
      std::vector<Intervals>& running = threads_[tid].running;
      if (running.empty() || !running.back().join(intervals)) running.push_back(intervals);
      continue;
    }
    // A thread that has no stack here has just ended.
    const auto found = threads_.find(tid);
    if (found == threads_.end() || found->second.still_stack.empty()) continue;
    Thread& thread = found->second;
    if (round.count == 0) {
      write_running(tid, thread, thread.running, thread.still_stack);
    } else if (!thread.unwritten.join(intervals)) {
      end_sample(tid, thread);
      thread.unwritten = intervals;
    }
  }
}

void WallSamples::keep_still_stack(uint32_t tid, std::string_view message) {
  Thread& thread = threads_[tid];
  end_sample(tid, thread);
  thread.still_stack = message;
}

void WallSamples::add_running_stack(uint32_t tid, std::string_view message, RunningStack kind) {
  const auto found = threads_.find(tid);
  if (found == threads_.end()) return;
  Thread& thread = found->second;
  if (kind == RunningStack::on_time) return write_running(tid, thread, thread.running, message);
  if (kind == RunningStack::in_kernel) return write_running(tid, thread, thread.late, message);
  write_late(tid, thread);
  thread.late.swap(thread.running);
  thread.late_stack = message;
}

void WallSamples::end_sample(uint32_t tid) {
  const auto found = threads_.find(tid);
  if (found == threads_.end()) return;
  end_sample(tid, found->second);
  write_late(tid, found->second);
}

void WallSamples::end_thread(uint32_t tid) {
  auto ended = threads_.extract(tid);
  if (!ended) return;
  end_sample(tid, ended.mapped());
  write_late(tid, ended.mapped());
  write_without_stack(tid, ended.mapped(), false);
}

void WallSamples::flush(uint64_t now_ns, bool all) {
  constexpr uint64_t kLongestWaitNs = 10 * kSecond;
  std::map<uint32_t, std::vector<uint64_t>> lengthened;  // by how many intervals
  for (auto& [tid, thread] : threads_) {
    if (!thread.late.empty() && (all || thread.late.front().end_ns + kSecond < now_ns)) write_late(tid, thread);
    if (!thread.running.empty() && (all || thread.running.front().end_ns + kLongestWaitNs < now_ns)) {
      write_without_stack(tid, thread, all);
    }
    const uint32_t count = thread.unwritten.count;
    if (write_still(thread)) lengthened[count].push_back(names_.number_of(tid));
  }
  for (auto& [count, numbers] : lengthened) {
    std::sort(numbers.begin(), numbers.end());
    writer_.lengthened(count, numbers);
  }
  std::erase_if(threads_, [](const auto& each) {
    return each.second.still_stack.empty() && each.second.running.empty() && each.second.late.empty();
  });
}

bool WallSamples::write_still(Thread& thread) {
  const Intervals intervals = std::exchange(thread.unwritten, {});
  if (intervals.count == 0) return false;
  const bool is_in_this_file = std::exchange(thread.file, writer_.file_number()) == writer_.file_number();
  if (is_in_this_file && thread.written.count != 0 && thread.written.join(intervals)) return true;
  write_(thread.still_stack, thread.written = intervals);
  return false;
}

void WallSamples::end_sample(uint32_t tid, Thread& thread) {
  const uint32_t count = thread.unwritten.count;
  if (write_still(thread)) writer_.lengthened(count, std::array{names_.number_of(tid)});
  thread.written = {};
}

void WallSamples::write_running(uint32_t tid, Thread& thread, std::vector<Intervals>& list, std::string_view message) {
  if (list.empty()) return;
  end_sample(tid, thread);
  for (const Intervals& intervals : list) write_(message, intervals);
  list.clear();
}

void WallSamples::write_without_stack(uint32_t tid, Thread& thread, bool spares_latest) {
  if (thread.running.empty()) return;
  Intervals latest;
  if (Intervals& last = thread.running.back(); spares_latest) {
    latest = {last.end_ns, last.duration_ns / last.count, 1, true, last.lacks_core};
    last.end_ns -= latest.duration_ns;
    last.duration_ns -= latest.duration_ns;
    if (--last.count == 0) thread.running.pop_back();
  }
  write_running(tid, thread, thread.running, message_without_stack(tid, kRunningState));
  if (spares_latest) thread.running.push_back(latest);
}

}  // namespace hotseam::agent
