#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <set>

#include "agent/files/converter.hpp"
#include "agent/files/unsent_periods.hpp"
#include "base/push_state.hpp"

namespace hotseam::agent {

// Has the command line put finished recordings into a spool and send them. No network code runs in the JVM.
class Pusher {
 public:
  // What an earlier run left beside `first_recording` is sent first.
  Pusher(const Converter& converter, const Options& options, const std::string& first_recording);

  // For the recording that is being written, on the writer's thread. If the JVM is killed, the next run sends it.
  void expect(const std::string& recording);
  // Returns once the recording is in the spool. If that fails, it is tried once more after a later one.
  void add(const std::string& recording);
  // Sends until `close`, on a thread of its own.
  void serve();
  // Asks for a last try, and says what is left. It waits only as long as a sound receiver takes.
  void close();

 private:
  using Clock = std::chrono::steady_clock;

  bool add_noted(const std::string& recording, const UnsentPeriods::Note& note, bool may_leave);
  void add_left_periods();
  PushState send(const std::set<std::string>& spools, PushState state) const;

  const Converter& converter_;
  const Options& options_;
  const std::string first_spool_;
  UnsentPeriods unsent_;
  std::string expected_;
  uint64_t failed_notes_ = 0;               // in a row
  std::atomic<uint64_t> periods_left_ = 0;  // since the last that got into the spool
  std::mutex mutex_;
  std::condition_variable changed_;
  std::set<std::string> spools_;  // there is a second once recordings have gone to the temporary folder
  PushState state_;
  bool has_news_ = false;
  bool has_left_periods_ = false;  // and a later one has got into the spool
  bool is_closed_ = false;
  bool has_ended_ = false;
};

}  // namespace hotseam::agent
