// The value of trace=.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace hotseam {

struct Trace {
  std::string text;           // as it was given, without the time
  std::string class_pattern;  // with slashes
  std::string method_pattern;
  std::string signature_pattern;
  uint64_t shortest_ns = 0;  // a shorter call is only counted

  // A pattern with no package matches in any. The name has slashes.
  bool matches_class(std::string_view name) const;
  bool matches_method(std::string_view name, std::string_view signature) const;
};

// CLASS.METHOD[(SIGNATURE][:TIME]
Result<Trace> parse_trace(std::string_view text);

}  // namespace hotseam
