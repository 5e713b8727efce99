// What a conversion does differently when a person is watching.
#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

#include "options/options.hpp"

namespace hotseam::cli {

// If the output goes to a terminal, makes a tree fit it.
void fit_to_terminal(Options& options);

// After a second, and while it lives, a terminal shows which step is under way and for how long.
class Progress {
 public:
  explicit Progress(const Options& options);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { end(); }

  // These two do nothing if there is none.
  static void step(std::string text);
  // Before anything else is written to the terminal.
  static void end();

 private:
  void show_until_ended();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::string step_;
  bool has_ended_ = false;
  std::thread thread_;
};

}  // namespace hotseam::cli
