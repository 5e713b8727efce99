// What Flight Recorder events refer to: threads, classes, methods and stack traces. Each function gives a key.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "output/formats/jfr_chunk.hpp"
#include "profile/profile.hpp"
#include "profile/view.hpp"
#include "profile/virtual_thread_numbers.hpp"

namespace hotseam::output {

// A line or a bci that is not known.
constexpr uint32_t kJfrUnknown = UINT32_MAX;

constexpr uint32_t jfr_line(uint32_t line) {
  return line == 0 ? kJfrUnknown : line;
}

class JfrConstants {
 public:
  JfrConstants(const Profile& profile, JfrChunk& chunk);

  // The virtual thread if one was mounted, as in the JDK's own files.
  uint32_t thread(const Sample& sample);
  // The class that the sample's label names.
  uint32_t label_class(const Sample& sample);
  uint32_t method(const Function& function, FrameKind kind);
  // A constant that is one string.
  uint32_t word(JfrType type, std::string_view text);

  uint32_t stack_trace(const Sample& sample);

 private:
  uint32_t java_class(std::string_view name);
  const JfrFields& frames_at(uint32_t location);

  const Profile& profile_;
  JfrChunk& chunk_;
  std::vector<uint32_t> threads_;
  VirtualThreadNumbers virtual_threads_;
  uint32_t spare_thread_key_;
  std::vector<uint32_t> label_classes_;  // by word
  std::vector<JfrFields> location_frames_;
  std::vector<uint32_t> methods_;             // by frame
  Interner<std::array<uint32_t, 3>> traces_;  // a stack, its end and its compile task
};

}  // namespace hotseam::output
