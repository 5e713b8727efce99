#include "agent/files/archive.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "agent/support/run_catching.hpp"
#include "base/text.hpp"
#include "log/log.hpp"

namespace hotseam::agent {

Archive::Identity Archive::identity_of(const std::string& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return {{status.st_dev, status.st_ino, static_cast<uint64_t>(status.st_size),
           static_cast<uint64_t>(status.st_mtim.tv_sec), static_cast<uint64_t>(status.st_mtim.tv_nsec)}};
}

void Archive::mark_done(Entry& entry, bool has_output) {
  entry.state = Entry::State::done;
  entry.recording = identity_of(entry.paths.recording);
  if (has_output && entry.paths.output != entry.paths.recording) entry.output = identity_of(entry.paths.output);
}

void Archive::skip_conversion(Entry& entry) {
  entry.state = Entry::State::done;
  log::warning("conversions take longer than a period, so " + quote(entry.paths.recording) +
               " stays as it is; run hotseam convert or hotseam push on it, and use a longer loop=");
}

Archive::Entry* Archive::first(Entry::State state) {
  const auto found = std::find_if(entries_.begin(), entries_.end(), [&](const Entry& e) { return e.state == state; });
  return found == entries_.end() ? nullptr : &*found;
}

void Archive::begin(std::string recording) {
  const std::lock_guard lock(mutex_);
  present_ = std::move(recording);
}

void Archive::add(FilePaths paths) {
  const Identity recording = identity_of(paths.recording);
  std::unique_lock lock(mutex_);
  entries_.push_back({std::move(paths), Entry::State::waiting, recording});
  const size_t waiting =
      std::count_if(entries_.begin(), entries_.end(), [](const Entry& e) { return e.state == Entry::State::waiting; });
  if (waiting > (pushes_ ? kMostWaitingToPush : kMostWaiting)) skip_conversion(*first(Entry::State::waiting));
  changed_.notify_all();
  prune(lock);
}

void Archive::add_converted(FilePaths paths, bool has_output) {
  Entry entry{std::move(paths)};
  mark_done(entry, has_output);
  std::unique_lock lock(mutex_);
  last_ = entry.paths;
  entries_.push_back(std::move(entry));
  prune(lock);
}

void Archive::apply_retention(const FilePaths& latest) {
  if (retention_ == nullptr) return;
  retention_->enforce(latest, [&](const std::string& recording) {
    const std::lock_guard lock(mutex_);
    if (recording == present_) return true;
    return std::ranges::any_of(entries_, [&](const Entry& entry) {
      return entry.state != Entry::State::done && entry.paths.recording == recording;
    });
  });
}

bool Archive::free_name(const std::string& recording) {
  const std::lock_guard lock(mutex_);
  const auto entry =
      std::find_if(entries_.begin(), entries_.end(), [&](const Entry& e) { return e.paths.recording == recording; });
  if (entry == entries_.end()) return true;
  if (entry->state != Entry::State::done || std::next(entry) == entries_.end()) return false;
  entries_.erase(entry);
  return true;
}

// Deletes the oldest files, and unlocks. A file that is being converted is deleted later, or its output would be left
// behind.
void Archive::prune(std::unique_lock<std::mutex>& lock) {
  std::list<Entry> expired;
  // With keep=0 only those that may still be asked about are remembered.
  const size_t remembered = keep_ != 0 ? keep_ : kMostWaiting + 1;
  auto entry = entries_.begin();
  for (size_t left = entries_.size(); left > remembered; --left) {
    const auto oldest = entry++;
    const bool is_needed =
        oldest->state == Entry::State::converting || (pushes_ && oldest->state == Entry::State::waiting);
    if (!is_needed) expired.splice(expired.end(), entries_, oldest);
  }
  lock.unlock();
  if (keep_ == 0) return;
  const auto remove = [](const std::string& path, const Identity& ours) {
    if (ours && identity_of(path) == ours) delete_old_file(path);
  };
  for (const Entry& old : expired) {
    remove(old.paths.output, old.output);
    remove(old.paths.recording, old.recording);
  }
}

void Archive::serve(const std::function<bool(const FilePaths&)>& convert) {
  for (;;) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return is_closed_ || first(Entry::State::waiting) != nullptr; });
    if (is_closed_) return;
    Entry& entry = *first(Entry::State::waiting);
    entry.state = Entry::State::converting;
    lock.unlock();
    bool has_output = false;
    run_catching([&] { has_output = convert(entry.paths); });
    Entry converted{.state = Entry::State::done};
    run_catching([&] {
      converted.paths = entry.paths;
      mark_done(converted, has_output);
      apply_retention(entry.paths);
    });
    lock.lock();
    entry = std::move(converted);
    is_pruning_ = true;
    run_catching([&] { prune(lock); });
    lock.lock();
    is_pruning_ = false;
    changed_.notify_all();
  }
}

void Archive::close(std::chrono::steady_clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  changed_.wait_until(lock, deadline, [&] {
    return is_closed_ ||
           (first(Entry::State::waiting) == nullptr && first(Entry::State::converting) == nullptr && !is_pruning_);
  });
  is_closed_ = true;
  changed_.notify_all();
  // Only now, since earlier periods may have been converted after the last.
  if (const std::optional<FilePaths> last = std::exchange(last_, std::nullopt)) {
    lock.unlock();
    run_catching([&] { apply_retention(*last); });
    lock.lock();
  }
  while (Entry* entry = first(Entry::State::waiting)) skip_conversion(*entry);
}

}  // namespace hotseam::agent
