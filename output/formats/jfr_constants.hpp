// What Flight Recorder events refer to: threads, classes, methods and stack traces. Each function gives a key.
#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "output/formats/jfr_chunk.hpp"
#include "output/formats/physical_stack.hpp"
#include "profile/view.hpp"
#include "profile/virtual_thread_numbers.hpp"
#include "recording/recording.hpp"

namespace hotseam::output::formats {

// A line or a bci that is not known.
constexpr uint32_t kJfrUnknown = UINT32_MAX;

constexpr uint32_t jfr_line(uint32_t line) {
  return line == 0 ? kJfrUnknown : line;
}

class JfrConstants {
 public:
  JfrConstants(const recording::Recording& recording, JfrChunk& chunk);

  // The virtual thread if one was mounted, as in the JDK's own files.
  uint32_t thread(const recording::Sample& sample);
  // The class that the sample's label names.
  uint32_t label_class(const recording::Sample& sample);
  uint32_t method(const Function& function, FrameKind kind);
  // A constant that is one string.
  uint32_t word(JfrType type, std::string_view text);

  // Frames and stacks are those of the last profile that was named here.
  void use(const Profile& profile);
  uint32_t stack_trace(PhysicalStack& stacks, const Sample& sample);

 private:
  uint32_t java_class(std::string_view name);
  const JfrFields& site_frames(const PhysicalFrame& physical);
  void add_frame(JfrFields& fields, uint32_t frame, int32_t bci);

  const recording::Recording& recording_;
  JfrChunk& chunk_;
  std::vector<uint32_t> threads_;
  VirtualThreadNumbers virtual_threads_;
  uint32_t spare_thread_key_;
  std::vector<uint32_t> label_classes_;  // by word
  std::vector<JfrFields> site_frames_;
  uint32_t last_trace_ = 0;

  const Profile* profile_ = nullptr;
  std::vector<uint32_t> methods_;                  // by frame
  std::unordered_map<uint64_t, uint32_t> traces_;  // by PhysicalStack::identity
};

}  // namespace hotseam::output::formats
