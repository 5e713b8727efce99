#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "base/held_file.hpp"

namespace hotseam::agent {

// The folder where the requests for `url` wait.
std::string spool_beside(const std::string& recording, const std::string& url);

// Notes in a spool which recordings have yet to go into it, so that the next run can send those of a killed JVM. Each
// note is a file that names the recording, and is locked for as long as its run lives.
class UnsentPeriods {
 public:
  struct Note {
    std::string path;  // empty if there is none
    std::string recording;
    HeldFile file;
  };

  // The recording has its first chunk.
  Status note(const std::string& spool, const std::string& recording);
  // The caller deletes the note.
  Note take(const std::string& recording);

  // By any run, live or ended.
  static bool is_noted(const std::string& spool, const std::string& recording);
  // Calls visit(note) for what ended runs have left, from the oldest on, until it gives false.
  static void for_each_left(const std::string& spool, const std::function<bool(const Note&)>& visit);

 private:
  std::mutex mutex_;
  std::map<std::string, Note> notes_;  // by the recordings' marks
};

}  // namespace hotseam::agent
