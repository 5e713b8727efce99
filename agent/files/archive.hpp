#pragma once

#include <array>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <list>
#include <optional>

#include "agent/files/retention.hpp"

namespace hotseam::agent {

// A loop's finished files. It has them converted in turn, and deletes the oldest. Only `serve` and `close` wait for a
// conversion.
class Archive {
 public:
  static constexpr size_t kMostWaiting = 4;
  // A store would lack a period that is passed over, so a slow spell has to be made up for.
  static constexpr size_t kMostWaitingToPush = 1000;

  // `keep` is 0 for all.
  explicit Archive(size_t keep, const Retention* retention = nullptr, bool pushes = false)
      : keep_(keep), retention_(retention), pushes_(pushes) {}

  // Names the recording that is written next. Retention spares it, also once it is closed and not yet added.
  void begin(std::string recording);
  void add(FilePaths paths);
  // Adds the last file, which the caller has converted, or has tried to.
  void add_converted(FilePaths paths, bool has_output);
  // Forgets a recording so that its name can be used again. False while it is being converted, and for the latest one.
  bool free_name(const std::string& recording);

  // Converts until `close`, on a thread of its own.
  void serve(const std::function<bool(const FilePaths&)>& convert);
  // Deletes what is beyond maxsize and maxage. `serve` and `close` do so for each period.
  void apply_retention(const FilePaths& latest);
  // Files that still wait at the deadline stay unconverted.
  void close(std::chrono::steady_clock::time_point deadline);

 private:
  // Tells a file that we wrote from whatever has taken its name since.
  using Identity = std::optional<std::array<uint64_t, 5>>;
  struct Entry {
    enum class State : uint8_t { waiting, converting, done };
    FilePaths paths;
    State state = State::waiting;
    Identity recording;
    Identity output;
  };

  static Identity identity_of(const std::string& path);
  static void mark_done(Entry& entry, bool has_output);
  static void skip_conversion(Entry& entry);
  Entry* first(Entry::State state);
  void prune(std::unique_lock<std::mutex>& lock);

  const size_t keep_;
  const Retention* const retention_;
  const bool pushes_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Entry> entries_;  // from the oldest
  std::string present_;
  std::optional<FilePaths> last_;
  bool is_pruning_ = false;
  bool is_closed_ = false;
};

}  // namespace hotseam::agent
