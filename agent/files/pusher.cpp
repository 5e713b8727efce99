#include "agent/files/pusher.hpp"

#include <unistd.h>

#include "agent/files/answer_pipe.hpp"
#include "agent/signal/thread_clock.hpp"
#include "agent/support/run_catching.hpp"
#include "log/log.hpp"

namespace hotseam::agent {
namespace {

constexpr std::chrono::milliseconds kLongestLastTry{500};
// The sender stops by itself well before this.
constexpr uint64_t kLongestTryNs = 600 * kSecond;
constexpr uint64_t kWaitAfterBrokenTryMs = 300'000;

}  // namespace

Pusher::Pusher(const Converter& converter, const Options& options, const std::string& first_recording)
    : converter_(converter), options_(options), first_spool_(spool_beside(first_recording, options.sampling.push_url)) {
  if (id_of(first_spool_)) spools_.insert(first_spool_);
  has_news_ = !spools_.empty();
}

void Pusher::expect(const std::string& recording) {
  if (recording == expected_) return;
  const Status noted = unsent_.note(first_spool_, recording);
  if (noted) expected_ = recording;
  // The first try may come before the recording's first chunk.
  failed_notes_ = noted ? 0 : failed_notes_ + 1;
  if (failed_notes_ == 2) {
    log::warning("if this JVM is killed, the next run will not send " + quote(recording) + ": " +
                 noted.error().message + ". In that case, send it with hotseam push");
  }
}

void Pusher::add(const std::string& recording) {
  // A period with a note is spared by maxsize= and maxage=.
  constexpr uint64_t kMostLeft = 8;
  const UnsentPeriods::Note note = unsent_.take(recording);
  const bool may_leave = !note.path.empty() && periods_left_ < kMostLeft;
  if (!add_noted(recording, note, may_leave)) {
    periods_left_ += may_leave ? 1 : 0;
  } else if (periods_left_.exchange(0) != 0) {
    const std::lock_guard lock(mutex_);
    has_left_periods_ = true;
    changed_.notify_all();
  }
}

// With `may_leave`, the note outlasts a failure, such as a moment's lack of memory.
bool Pusher::add_noted(const std::string& recording, const UnsentPeriods::Note& note, bool may_leave) {
  const std::string spool = spool_beside(recording, options_.sampling.push_url);
  PreparedCommand::Words words{"spool", spool, "--add=" + recording,
                               "--limit=" + std::to_string(options_.sampling.spool_bytes)};
  // Not the other view options: a store would take a period's threads, lines or window for its frames and times.
  const ViewOptions& view = options_.view;
  const Options filters{.view = {.include = view.include, .require = view.require, .exclude = view.exclude}};
  for (std::string& flag : view_flags(filters)) words.push_back(std::move(flag));
  const std::string advice =
      std::string(may_leave ? ". A later period or the next run tries once more; else send" : ". Send") +
      " the period with: hotseam push " + shell_word(options_.sampling.push_url) + " " + shell_word(recording);
  // The command may outlive the JVM, so it shares the note's lock, and deletes the note itself.
  if (!note.path.empty()) words.push_back("--note=" + note.path);
  if (!converter_.run(words, advice, Converter::kLongestSeconds * kSecond, note.file.fd(), StopSignals::blocked)) {
    if (!may_leave) unlink(note.path.c_str());  // the warning has told the user to send it
    return false;
  }
  const std::lock_guard lock(mutex_);
  spools_.insert(spool);
  has_news_ = true;
  changed_.notify_all();
  return true;
}

void Pusher::add_left_periods() {
  UnsentPeriods::for_each_left(first_spool_, [&](const UnsentPeriods::Note& note) {
    add_noted(note.recording, note, false);
    const std::lock_guard lock(mutex_);
    return !is_closed_;
  });
}

PushState Pusher::send(const std::set<std::string>& spools, PushState state) const {
  if (const AnswerPipe pipe; pipe.fd() >= 0) {
    PreparedCommand::Words words{"spool", "--send=" + options_.sampling.push_url, "--state=" + state.text(),
                                 "--answer=" + std::to_string(pipe.fd())};
    words.insert(words.end(), spools.begin(), spools.end());
    converter_.run(words, ". The profiles wait in " + quote(*spools.begin()), kLongestTryNs, pipe.fd(),
                   StopSignals::heeded);
    if (const std::optional<PushState> answer = PushState::parse(pipe.read())) return *answer;
  }
  ++state.failures;
  state.wait_ms = kWaitAfterBrokenTryMs;
  return state;
}

void Pusher::serve() {
  run_catching([&] { add_left_periods(); });
  std::unique_lock lock(mutex_);
  for (bool is_last = false; !is_last;) {
    if (!is_closed_ && std::exchange(has_left_periods_, false)) {
      lock.unlock();
      run_catching([&] { add_left_periods(); });
      lock.lock();
    }
    const auto after = [now = Clock::now()](uint64_t wait_ms) { return now + std::chrono::milliseconds(wait_ms); };
    if (state_.failures == 0) {
      changed_.wait(lock, [&] { return is_closed_ || has_news_ || has_left_periods_; });
      if (!has_news_ && is_closed_) break;
      if (!has_news_) continue;
    } else {
      changed_.wait_until(lock, after(state_.wait_ms), [&] { return is_closed_; });
      if (is_closed_ && Clock::now() < after(state_.asked_wait_ms)) break;
    }
    is_last = is_closed_;
    has_news_ = false;
    const std::set<std::string> spools = spools_;
    PushState state = state_;
    lock.unlock();
    run_catching([&] { state = send(spools, state); });
    lock.lock();
    state_ = state;
  }
  has_ended_ = true;
  changed_.notify_all();
}

void Pusher::close() {
  std::unique_lock lock(mutex_);
  if (std::exchange(is_closed_, true)) return;
  changed_.notify_all();
  const bool has_ended = changed_.wait_for(lock, kLongestLastTry, [&] { return has_ended_; });
  if (state_.refused > 1)
    log::warning("the receiver has refused " + std::to_string(state_.refused) + " requests in all");
  if (spools_.empty() || (has_ended && state_.failures == 0)) return;
  std::string command = "hotseam spool --send " + shell_word(options_.sampling.push_url);
  for (const std::string& spool : spools_) command += " " + shell_word(spool);
  log::warning("the receiver has not taken every period yet. The next run sends the rest, and so does: " + command);
}

}  // namespace hotseam::agent
