#pragma once

#include <string>
#include <string_view>

namespace hotseam::symbols {

inline bool is_mangled(std::string_view name) {
  return name.starts_with("_Z") || name.starts_with("_R");
}

// C++ and Rust names, the latter without their hashes. Any other name comes back as it is.
std::string demangle(std::string_view name);

// "ns::Class<T>::method" of "void ns::Class<T>::method(int) const [clone .cold]".
// Go's names, which are known by their `source_file`, are short already.
std::string short_function_name(std::string_view demangled, std::string_view source_file = {});

}  // namespace hotseam::symbols
