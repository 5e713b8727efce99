// Which frames the page may fold away.
#pragma once

#include <string_view>

#include "profile/view.hpp"

namespace hotseam {

// Code that only starts a thread or calls into Java. It is folded where a stack begins with it.
bool is_launcher(const Function& function);

// An inlined accessor, template or generated adapter. A chain of them is folded where no sample leaves it.
bool is_trivial(const Frame& frame, const Function& function, std::string_view file);

inline bool lacks_symbol(const Function& function) {
  return function.language == Function::Language::none && !function.library.empty();
}

}  // namespace hotseam
