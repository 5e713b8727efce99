#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <optional>

#include "agent/signal/messages.hpp"
#include "hotspot/threads/safepoint_marks.hpp"

namespace hotseam::agent {

// Tracks the pause that is going on. The VM thread updates it, and never waits. The writer's thread may take the part
// of the pause so far.
class PauseTracker {
 public:
  // Call it before the VM thread's first update. `knows_reaching` is false if no mark shows when all threads have
  // stopped.
  void reset(const hotspot::SafepointMarks& marks, bool knows_reaching, uint64_t now_ns) {
    since_ns_ = 0;
    begun_ = marks.begun;
    reached_ = marks.reached;
    ended_ = marks.ended;
    knows_reaching_ = knows_reaching;
    note_reading(now_ns);
  }

  // The JVM sets a mark just after it reads the clock, so a changed mark has the time of the previous reading. If a
  // pause has ended, gives the part of it that was not taken yet.
  std::optional<PauseMessage> on_clock_reading(const hotspot::SafepointMarks& marks, uint64_t now_ns) {
    const uint64_t then_ns = readings_ns_[0];
    if (is_new(marks.begun, begun_.exchange(marks.begun))) begin(then_ns);
    if (is_new(marks.reached, reached_.exchange(marks.reached))) reached_ns_ = then_ns;
    const std::optional<PauseMessage> pause = is_new(marks.ended, ended_) ? end(time_of_end(marks)) : std::nullopt;
    ended_ = marks.ended;
    note_reading(now_ns);
    return pause;
  }

  void begin(uint64_t now_ns) {
    reached_ns_ = 0;
    collects_ = false;
    since_ns_ = began_ns_ = now_ns;
  }

  void on_collection(uint64_t now_ns) {
    if (!collects_.exchange(true) && !knows_reaching_) reached_ns_ = now_ns;
  }

  bool is_reaching() const { return since_ns_ != 0 && reached_ns_ == 0; }

  std::optional<PauseMessage> end(uint64_t now_ns) { return part(since_ns_.exchange(0), now_ns); }

  // The next part starts exactly where this one ends.
  std::optional<PauseMessage> take_so_far(const hotspot::SafepointMarks& marks, uint64_t now_ns, uint64_t shortest_ns) {
    // The VM thread may have gone to sleep with no further reading.
    if (is_new(marks.ended, ended_)) now_ns = time_of_end(marks);
    uint64_t since_ns = since_ns_;
    const std::optional<PauseMessage> pause = part(since_ns, now_ns);
    if (!pause || pause->duration_ns < shortest_ns) return std::nullopt;
    return since_ns_.compare_exchange_strong(since_ns, now_ns) ? pause : std::nullopt;
  }

 private:
  static bool is_new(uint64_t mark, uint64_t before) { return mark != before && mark != 0; }

  void note_reading(uint64_t now_ns) {
    for (size_t i = readings_ns_.size() - 1; i > 0; --i) readings_ns_[i] = readings_ns_[i - 1].load();
    readings_ns_[0] = now_ns;
  }

  // With -Xlog:safepoint, the JVM reads the clock for the log before it sets this mark, and the threads that it has
  // woken may take its processor first. Where the mark sums the pauses' lengths, it tells which reading was the end.
  uint64_t time_of_end(const hotspot::SafepointMarks& marks) const {
    const uint64_t length_ns = marks.ended - ended_;
    for (const uint64_t reading_ns : readings_ns_) {
      if (reading_ns - length_ns == began_ns_ || reading_ns - length_ns == reached_ns_) return reading_ns;
    }
    return readings_ns_[0];
  }

  std::optional<PauseMessage> part(uint64_t from_ns, uint64_t to_ns) const {
    if (from_ns == 0 || to_ns <= from_ns) return std::nullopt;
    uint64_t reached_ns = reached_ns_;
    if (reached_ns == 0 && knows_reaching_) reached_ns = to_ns;
    return PauseMessage{from_ns, to_ns - from_ns, std::clamp(reached_ns, from_ns, to_ns) - from_ns, collects_};
  }

  std::atomic<uint64_t> since_ns_{0};  // start of the part not taken yet; 0 between pauses
  std::atomic<uint64_t> began_ns_{0};
  std::atomic<uint64_t> reached_ns_{0};
  std::atomic<bool> collects_{false};
  std::atomic<bool> knows_reaching_{false};
  std::array<std::atomic<uint64_t>, 4> readings_ns_{};      // from the last
  std::atomic<uint64_t> begun_{0}, reached_{0}, ended_{0};  // the marks at that reading
};

}  // namespace hotseam::agent
