#pragma once

#include <string_view>

namespace hotseam {

inline bool is_in_jdk(std::string_view class_name) {
  return class_name.starts_with("java/") || class_name.starts_with("javax/") || class_name.starts_with("jdk/") ||
         class_name.starts_with("sun/");
}

}  // namespace hotseam
