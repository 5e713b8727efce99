// Everything that a walk reads, it reads through a Memory, and any read may fail.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/lossy_cache.hpp"

namespace hotseam::unwind {

using Address = uint64_t;
constexpr Address kWord = 8;

template <class M>
concept Memory = requires(const M& memory, Address address, uint8_t& byte, uint64_t& word, void* buffer, size_t size) {
  { memory.read(address, byte) } -> std::same_as<bool>;
  { memory.read(address, word) } -> std::same_as<bool>;
  { memory.copy(address, buffer, size) } -> std::same_as<bool>;
};

struct AddressRange {
  Address start = 0;
  Address end = 0;

  bool contains(Address address) const { return address >= start && address < end; }
};

// Text that lies in a Memory.
struct TextRef {
  Address address = 0;
  uint32_t size = 0;
};

// A hint, which never faults. A handler's caches are cold, and it waits less if it asks for several lines at once.
[[gnu::always_inline]] inline void fetch_ahead(Address address) {
  __builtin_prefetch(reinterpret_cast<const void*>(address));
}

// A series of reads that is checked once: a failed read gives 0, and ok() stays false.
template <Memory M>
class Reads {
 public:
  explicit Reads(const M& memory) : memory_(memory) {}

  bool ok() const { return ok_; }
  void fail() { ok_ = false; }

  template <class T>
  [[gnu::always_inline]] T get(Address address) {
    T value{};
    if (!memory_.read(address, value)) ok_ = false;
    return value;
  }
  Address word(Address address) { return get<Address>(address); }
  uint32_t u32(Address address) { return get<uint32_t>(address); }
  int32_t i32(Address address) { return get<int32_t>(address); }
  uint16_t u16(Address address) { return get<uint16_t>(address); }
  uint8_t u8(Address address) { return get<uint8_t>(address); }

  TextRef c_string(Address address, uint32_t longest) {
    TextRef text{address, 0};
    while (text.size < longest && u8(address + text.size) != 0) ++text.size;
    return text;
  }

  // Compares without a library call, which a signal handler must not make.
  bool equals(TextRef text, std::string_view expected) {
    if (text.size != expected.size()) return false;
    for (uint32_t i = 0; i < text.size; ++i) {
      if (get<char>(text.address + i) != expected[i]) return false;
    }
    return true;
  }

  uint64_t hash(uint64_t seed, TextRef text) {
    uint64_t sum = mix(seed, text.size);
    if (text.size < kWord) {
      for (uint32_t i = 0; i < text.size; ++i) sum = mix(sum, u8(text.address + i));
      return sum;
    }
    for (uint32_t i = 0; i + kWord < text.size && ok_; i += kWord) sum = mix(sum, word(text.address + i));
    return mix(sum, word(text.address + text.size - kWord));
  }

 private:
  const M& memory_;
  bool ok_ = true;
};

template <Memory M>
[[gnu::always_inline]] inline std::optional<Address> read_word(const M& memory, Address address) {
  Address value = 0;
  return memory.read(address, value) ? std::optional(value) : std::nullopt;
}

}  // namespace hotseam::unwind
