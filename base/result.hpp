#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>

namespace hotseam {

// A failure, worded for the user: the cause and, where there is one, the remedy.
struct Error {
  enum class Kind : uint8_t {
    failed,
    mistaken_option,  // the only kind that may keep a JVM from starting
  };

  std::string message;
  Kind kind = Kind::failed;
};

template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : state_(std::move(value)) {}
  Result(Error error) : state_(std::move(error)) {}

  explicit operator bool() const { return state_.index() == 0; }
  T& operator*() { return std::get<0>(state_); }
  const T& operator*() const { return std::get<0>(state_); }
  T* operator->() { return &**this; }
  const T* operator->() const { return &**this; }
  const Error& error() const { return std::get<1>(state_); }

 private:
  std::variant<T, Error> state_;
};

using Status = Result<std::monostate>;
inline constexpr std::monostate kOk;

}  // namespace hotseam
