// Primitive values as Java prints them, without allocating.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace hotseam::hotspot {

class JavaText {
 public:
  // `type` is a descriptor's letter, and the value is in the low bits. A float or double has the fewest digits that
  // tell it from its neighbours, as since JDK 19. A char is written as a literal.
  JavaText(char type, uint64_t bits);

  std::string_view view() const { return {text_.data(), size_}; }

 private:
  void add(std::string_view text);
  void add_integer(int64_t value);
  void add_char(uint16_t value);
  template <class Real>
  void add_real(Real value);

  std::array<char, 32> text_;
  size_t size_ = 0;
};

// "INT" for I, and so on.
std::string_view type_name(char type);

}  // namespace hotseam::hotspot
