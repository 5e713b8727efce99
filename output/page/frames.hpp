#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "options/options.hpp"
#include "output/page/source_table.hpp"
#include "profile/view.hpp"

namespace hotseam::output::page {

// Numbers the frames that it is given, and writes only those.
class FrameEncoder {
 public:
  FrameEncoder(const View& view, const ViewOptions& options, SourceTable* sources)
      : view_(view),
        options_(options),
        sources_(sources),
        numbers_(view.frames.size(), kUnwritten),
        function_numbers_(view.functions.size(), kUnwritten) {}

  void add(uint32_t frame) {
    if (numbers_[frame] != kUnwritten) return;
    numbers_[frame] = count();
    used_.push_back(frame);
  }

  const std::vector<uint32_t>& numbers() const { return numbers_; }
  uint32_t count() const { return static_cast<uint32_t>(used_.size()); }

  // "kinds", "colours", "labelCount", "strings", "functions" and "frames". It is called once.
  Json json();

 private:
  static constexpr uint32_t kUnwritten = UINT32_MAX;

  void put_frame(const Frame& frame, uint32_t label);
  uint32_t function_number(uint32_t index);

  const View& view_;
  const ViewOptions& options_;
  SourceTable* sources_;
  std::vector<uint32_t> numbers_;
  std::vector<uint32_t> used_;
  std::vector<uint32_t> function_numbers_;
  uint32_t function_count_ = 0;
  Interner<std::string> strings_;
  std::string functions_;
  std::string frames_;
};

}  // namespace hotseam::output::page
