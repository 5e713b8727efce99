#pragma once

#include <type_traits>

namespace hotseam::unwind {

template <class T>
long as_system_call_word(T value) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<long>(value);
  } else {
    return static_cast<long>(value);
  }
}

}  // namespace hotseam::unwind
