// The little that is needed of the class file format: a constant pool to read and to extend.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/byte_reader.hpp"
#include "base/result.hpp"

namespace hotseam::agent {

// Big-endian, as in a class file.
std::string u2(size_t value);
std::string u4(size_t value);

size_t read_u2(ByteReader& in);
size_t read_u4(ByteReader& in);

struct MethodName {
  std::string_view holder, name, signature;

  bool operator==(const MethodName&) const = default;
};

class ConstantPool {
 public:
  static constexpr size_t kCountAt = 8;
  static constexpr size_t kMostConstants = 0xffff;

  // `in` is at the start of a class file. It is left after the pool, or failed.
  explicit ConstantPool(ByteReader& in);

  size_t count() const { return constants_.size(); }

  // These give empty texts unless there is such a constant.
  std::string_view body(size_t index, char tag) const;
  std::string_view text(size_t index) const;
  std::string_view class_name(size_t index) const;
  MethodName method(size_t index) const;

 private:
  struct Constant {
    char tag = 0;
    std::string_view body;
  };
  std::vector<Constant> constants_;
};

// From the end of the pool to the count of methods.
void skip_to_methods(ByteReader& in);

// Constants to be written. Each function gives the index of the new one.
class NewConstants {
 public:
  explicit NewConstants(size_t first_index = 1) : count_(first_index) {}

  size_t text(std::string_view text);
  size_t type(std::string_view name);
  size_t name_and_type(std::string_view name, std::string_view signature);
  size_t method(size_t holder, std::string_view name, std::string_view signature);

  size_t count() const { return count_; }  // as the file has it: one more than the last index
  const std::string& bytes() const { return bytes_; }

 private:
  size_t add(char tag, const std::string& body);

  size_t count_;
  std::string bytes_;
};

// The same class, whose calls of `method` go to the one of that name in `new_holder`. Only the constant pool changes,
// so code, stack maps and line numbers stay right.
Result<std::string> redirect_calls(std::string_view class_file, const MethodName& method, std::string_view new_holder);

// The same class with one more method, which gets its calls of `method`. `write` gives that, named `wrapper`.
Result<std::string> wrap_calls(std::string_view class_file, const MethodName& method, std::string_view wrapper,
                               const std::function<std::string(NewConstants&)>& write);

}  // namespace hotseam::agent
