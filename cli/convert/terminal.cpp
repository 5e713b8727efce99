#include "cli/convert/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <utility>

#include "base/text.hpp"
#include "log/log.hpp"

namespace hotseam::cli {
namespace {

Progress* g_progress;

// All 0 if it is no terminal, or does not say.
winsize size_of_terminal(int fd) {
  winsize size{};
  return ioctl(fd, TIOCGWINSZ, &size) == 0 ? size : winsize{};
}

}  // namespace

void fit_to_terminal(Options& options) {
  if (options.file != "-" && options.file != "/dev/stdout") return;
  const winsize size = size_of_terminal(STDOUT_FILENO);
  options.view.width = size.ws_col;
  // The command and the next prompt keep their lines.
  if (options.view.rows == 0 && size.ws_row > 2) options.view.rows = size.ws_row - 2;
}

Progress::Progress(const Options& options) {
  // The terminal of a JVM that converts is its application's, and a job in the background must not draw on one.
  const bool is_watched = tcgetpgrp(STDERR_FILENO) == getpgrp() && std::getenv("HOTSEAM_FROM_AGENT") == nullptr;
  if (!is_watched || options.quiet) return;
  thread_ = std::thread([this] { show_until_ended(); });
  g_progress = this;
}

void Progress::step(std::string text) {
  if (g_progress == nullptr) return;
  const std::lock_guard lock(g_progress->mutex_);
  g_progress->step_ = std::move(text);
}

void Progress::end() {
  Progress* const progress = std::exchange(g_progress, nullptr);
  if (progress == nullptr) return;
  {
    const std::lock_guard lock(progress->mutex_);
    progress->has_ended_ = true;
  }
  progress->changed_.notify_one();
  progress->thread_.join();
  log::show_status("");
}

void Progress::show_until_ended() {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex_);
  for (auto wait = 1000ms; !changed_.wait_for(lock, wait, [&] { return has_ended_; }); wait = 250ms) {
    const std::string line = std::to_string((std::chrono::steady_clock::now() - start) / 1s) + " s: " + step_;
    // A line that wraps could not be taken back.
    const size_t columns = size_of_terminal(STDERR_FILENO).ws_col;
    log::show_status(printable(line).substr(0, std::max<size_t>(columns != 0 ? columns : 80, 20) - 12));
  }
}

}  // namespace hotseam::cli
