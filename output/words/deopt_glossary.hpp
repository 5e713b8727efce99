#pragma once

#include <string_view>

#include "base/stack.hpp"

namespace hotseam::output {

struct Explanation {
  std::string_view meaning;
  std::string_view advice;
};

// A JDK with JVMCI gives some reasons two names, as in bimorphic_or_optimized_type_check.
inline std::string_view first_name(std::string_view reason) {
  return reason.substr(0, reason.find("_or_"));
}

// Of a trap's reason or another kind's cause. One that is not known gets a general one.
Explanation explain(DeoptKind kind, std::string_view reason);

}  // namespace hotseam::output
