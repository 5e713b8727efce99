// The tables that have an entry for each sample or stack are most of a conversion's memory, and most of their bytes
// would be zeros. Here each member of a row takes only the bytes that its largest value needs, and none while all rows
// have its default.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <memory>
#include <new>
#include <numeric>
#include <tuple>
#include <type_traits>
#include <utility>

#include "base/list_of_values.hpp"

namespace hotseam {

// A Row is a number, or a struct of numbers whose kMembers points to them all.
template <class Row>
class PackedTable : public ListOfValues<PackedTable<Row>, Row> {
 public:
  PackedTable() = default;
  explicit PackedTable(size_t count) : size_(count) { make_room(0); }
  PackedTable(std::initializer_list<Row> rows) {
    for (const Row& row : rows) push_back(row);
  }
  PackedTable(const PackedTable& other) : layout_(other.layout_), size_(other.size_) {
    make_room(size_ * layout_.size);
    if (size_ != 0) std::memcpy(bytes_.get(), other.bytes_.get(), size_ * layout_.size);
  }
  PackedTable(PackedTable&& other) noexcept { swap(other); }
  PackedTable& operator=(PackedTable other) noexcept {
    swap(other);
    return *this;
  }
  ~PackedTable() = default;

  size_t size() const { return size_; }

  // It is inlined, so that members that the caller does not use cost nothing.
  [[gnu::always_inline]] Row operator[](size_t index) const { return row_at(place_of(index), EachMember()); }

  // For a row that is soon to be read. GCC drops the call of a function that only fetches ahead, unless it is inlined.
  [[gnu::always_inline]] void fetch_ahead(size_t index) const { __builtin_prefetch(place_of(index)); }

  [[gnu::flatten]] void push_back(const Row& row) {
    const Numbers numbers = fitted(row);
    if ((size_ + 1) * layout_.size + kWord > capacity_) make_room(2 * (size_ + 1) * layout_.size);
    layout_.write(place_of(size_++), numbers);
  }

  [[gnu::flatten]] void set(size_t index, const Row& row) {
    const Numbers numbers = fitted(row);
    layout_.replace(place_of(index), numbers);
  }

  template <class T, class Struct>
  void set(size_t index, T Struct::*member, std::type_identity_t<T> value) {
    Row row = (*this)[index];
    row.*member = value;
    set(index, row);
  }

  template <class T, class Struct>
  void set_last(T Struct::*member, std::type_identity_t<T> value) {
    set(size_ - 1, member, value);
  }

  // Calls change(row) for each, in order.
  template <class Change>
  void change_each(Change change) {
    for (size_t index = 0; index < size_; ++index) {
      Row row = (*this)[index];
      change(row);
      set(index, row);
    }
  }

  // Calls is_unwanted(row) once for each, in order.
  template <class Predicate>
  void erase_if(Predicate is_unwanted) {
    size_t kept = 0;
    for (size_t index = 0; index < size_; ++index) {
      if (!is_unwanted((*this)[index])) std::memmove(place_of(kept++), place_of(index), layout_.size);
    }
    size_ = kept;
  }

  void keep_first(size_t count) { size_ = std::min(size_, count); }

  // A radix sort by the number key_of(row). Equal rows stay in their order.
  template <class Key>
  void sort_by(Key key_of) {
    constexpr uint64_t kLargestDigit = (1 << 12) - 1;
    uint64_t differing = 0;
    for (const Row& row : *this) differing |= static_cast<uint64_t>(key_of(row) ^ key_of((*this)[0]));
    PackedTable sorted(size_);
    sorted.layout_ = layout_;
    sorted.make_room(size_ * layout_.size);
    for (int shift = 0; differing != 0; differing &= ~(kLargestDigit << shift)) {
      shift = std::countr_zero(differing);
      const auto digit_at = [&](size_t index) { return uint64_t{key_of((*this)[index])} >> shift & kLargestDigit; };
      std::array<size_t, kLargestDigit + 1> next{};
      for (size_t index = 0; index < size_; ++index) ++next[digit_at(index)];
      std::exclusive_scan(next.begin(), next.end(), next.begin(), size_t{0});
      for (size_t index = 0; index < size_; ++index)
        std::memcpy(sorted.place_of(next[digit_at(index)]++), place_of(index), layout_.size);
      swap(sorted);
    }
  }

 private:
  static_assert(std::endian::native == std::endian::little);
  // Members are read and written as whole words, so this much room follows the last row.
  static constexpr size_t kWord = sizeof(uint64_t);

  template <class T>
  using Bits = std::make_unsigned_t<std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>>;

  static constexpr size_t count_members() {
    if constexpr (std::is_scalar_v<Row>) {
      return 1;
    } else {
      return std::tuple_size_v<decltype(Row::kMembers)>;
    }
  }
  static constexpr size_t kMembers = count_members();
  using EachMember = std::make_index_sequence<kMembers>;
  using Numbers = std::array<uint64_t, kMembers>;

  struct Anything {
    template <class T>
    operator T() const;
  };
  template <size_t... kIndexes>
  static constexpr bool has_members(std::index_sequence<kIndexes...> /*unused*/) {
    return requires {
      Row{(void(kIndexes), Anything{})...};
    };
  }

  template <size_t kIndex>
  [[gnu::always_inline]] static auto& member_of(Row& row) {
    if constexpr (std::is_scalar_v<Row>) {
      return row;
    } else {
      static_assert(!has_members(std::make_index_sequence<kMembers + 1>()), "kMembers leaves one out");
      constexpr auto kMember = std::get<kIndex>(Row::kMembers);
      return row.*kMember;
    }
  }

  // What is stored is the distance from the default, which wraps around.
  template <class T>
  [[gnu::always_inline]] static uint64_t distance(T from, T to) {
    return static_cast<Bits<T>>(static_cast<Bits<T>>(to) - static_cast<Bits<T>>(from));
  }
  template <class T>
  [[gnu::always_inline]] static void advance(T& member, uint64_t by) {
    member = static_cast<T>(static_cast<Bits<T>>(static_cast<Bits<T>>(member) + by));
  }

  template <size_t... kIndexes>
  [[gnu::always_inline]] Row row_at(const char* place, std::index_sequence<kIndexes...> /*unused*/) const {
    Row row{};
    (advance(member_of<kIndexes>(row), layout_.read(place, kIndexes)), ...);
    return row;
  }

  template <size_t... kIndexes>
  static Numbers numbers_of(Row row, std::index_sequence<kIndexes...> /*unused*/) {
    Row defaults{};
    return {distance(member_of<kIndexes>(defaults), member_of<kIndexes>(row))...};
  }

  struct Layout {
    Numbers masks{};
    std::array<uint8_t, kMembers> offsets{};
    size_t size = 0;

    [[gnu::always_inline]] uint64_t read(const char* row, size_t member) const {
      uint64_t word = 0;
      std::memcpy(&word, kMembers == 1 ? row : row + offsets[member], kWord);
      return word & masks[member];
    }
    // It overwrites the word that follows the row.
    void write(char* row, const Numbers& numbers) const {
#pragma GCC unroll 16
      for (size_t i = 0; i < kMembers; ++i) std::memcpy(row + offsets[i], &numbers[i], kWord);
    }
    void replace(char* row, const Numbers& numbers) const {
      uint64_t following = 0;
      std::memcpy(&following, row + size, kWord);
      write(row, numbers);
      std::memcpy(row + size, &following, kWord);
    }
  };

  Numbers fitted(const Row& row) {
    const Numbers numbers = numbers_of(row, EachMember());
    uint64_t excess = 0;
#pragma GCC unroll 16
    for (size_t i = 0; i < kMembers; ++i) excess |= numbers[i] & ~layout_.masks[i];
    if (excess != 0) widen_for(numbers);
    return numbers;
  }

  // This rewrites every row, but happens at most once for each byte of a Row.
  [[gnu::noinline]] void widen_for(Numbers numbers) {
    Layout wider;
    for (size_t i = 0; i < kMembers; ++i) {
      const size_t bytes = (std::bit_width(numbers[i] | layout_.masks[i]) + 7) / 8;
      wider.masks[i] = bytes == 0 ? 0 : UINT64_MAX >> (kWord - bytes) * 8;
      wider.offsets[i] = static_cast<uint8_t>(wider.size);
      wider.size += bytes;
    }
    make_room(size_ * wider.size);
    for (size_t index = size_; index-- > 0;) {
      for (size_t i = 0; i < kMembers; ++i) numbers[i] = layout_.read(place_of(index), i);
      wider.replace(bytes_.get() + index * wider.size, numbers);
    }
    layout_ = wider;
  }

  // By realloc, which moves a large block without copying it. Room that is not used costs no memory.
  [[gnu::noinline]] void make_room(size_t bytes) {
    if (bytes + kWord <= capacity_) return;
    void* moved = std::realloc(bytes_.get(), bytes + kWord);
    if (moved == nullptr) throw std::bad_alloc();
    std::ignore = bytes_.release();
    bytes_.reset(static_cast<char*>(moved));
    capacity_ = bytes + kWord;
  }

  [[gnu::always_inline]] char* place_of(size_t index) const {
    return bytes_.get() + index * layout_.size;
  }

  void swap(PackedTable& other) noexcept {
    std::swap(layout_, other.layout_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
    std::swap(bytes_, other.bytes_);
  }

  struct Free {
    void operator()(char* bytes) const { std::free(bytes); }
  };

  Layout layout_;
  size_t size_ = 0;
  size_t capacity_ = 0;  // in bytes
  std::unique_ptr<char, Free> bytes_;
};

}  // namespace hotseam
