// Lists of addresses, as programs pipe them and editors save them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hotseam::symbols {

// One hexadecimal number, with or without "0x", among blanks. Unlike strtoul, it does not take "face.so" for 0xface.
std::optional<uint64_t> parse_address(std::string_view text);

// Cuts input that arrives in pieces into lines. They may end in LF, CRLF or CR; a byte order mark may announce UTF-16.
class AddressLines {
 public:
  static constexpr size_t kLongestLine = 4096;  // a longer one is cut, and is no address

  void add(std::string_view bytes);
  // At the end of the input, whose last line may lack its ending.
  void finish();
  // The lines that have been completed since the last call.
  std::vector<std::string> take() { return std::exchange(lines_, {}); }

 private:
  enum class Encoding : uint8_t { kBytes, kUtf16Little, kUtf16Big };

  void add_character(char character);

  std::vector<std::string> lines_;
  std::string line_;
  Encoding encoding_ = Encoding::kBytes;
  uint64_t byte_count_ = 0;
  char previous_byte_ = 0;
  bool after_return_ = false;
};

}  // namespace hotseam::symbols
