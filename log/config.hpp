// The syntax of HotSpot's -Xlog: [SELECTIONS][:[OUTPUT][:[DECORATORS][:OPTIONS]]].
#pragma once

#include <vector>

#include "base/result.hpp"
#include "log/decorators.hpp"

namespace hotseam::xlog {

struct Rotation {
  uint64_t file_count = 5;        // besides the one being written; 0: never rotate
  uint64_t file_size = 20 << 20;  // 0: only at the start

  bool operator==(const Rotation&) const = default;
};

struct OutputSpec {
  enum class Kind : uint8_t { standard_output, standard_error, file };

  Kind kind = Kind::standard_output;
  std::string file;  // a pattern for expand_file_pattern
  Levels levels{};
  Decorators decorators;
  Rotation rotation;

  bool operator==(const OutputSpec&) const = default;
};

struct Config {
  std::vector<OutputSpec> outputs;
  bool wants_help = false;
};

// Applies one value on top of the earlier ones. An error leaves `config` as it was.
Status configure(Config& config, std::string_view value);

// A value that configures this output from nothing.
std::string value_for(const OutputSpec& output);

std::string help();

}  // namespace hotseam::xlog
