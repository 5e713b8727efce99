// The symbols that a loaded library exports, read from its memory alone.
#pragma once

#include "unwind/common/module.hpp"

namespace hotseam::unwind {

template <Memory M>
class DynamicSymbols {
 public:
  DynamicSymbols(const M& memory, const ModuleImage& image) : memory_(memory), bias_(image.bias) {
    Reads in(memory);
    for (int i = 0; i < kMostSteps; ++i) {
      const Address entry = image.dynamic + i * sizeof(Elf64_Dyn);
      const uint64_t tag = in.word(entry);
      if (tag == DT_NULL) break;
      // glibc's loader adds the bias to these entries, and other loaders do not.
      const Address value = in.word(entry + kWord);
      const Address address = image.range.contains(value) ? value : bias_ + value;
      if (tag == DT_SYMTAB) symbols_ = address;
      if (tag == DT_STRTAB) names_ = address;
      if (tag == DT_GNU_HASH) gnu_table_ = address;
      if (tag == DT_HASH) sysv_table_ = address;
    }
  }

  // 0 if there is none.
  Address find(std::string_view name) const { return gnu_table_ != 0 ? by_gnu_hash(name) : by_sysv_hash(name); }

 private:
  static constexpr int kMostSteps = 4096;

  Address by_gnu_hash(std::string_view name) const {
    uint32_t hash = 5381;
    for (const unsigned char letter : name) hash = hash * 33 + letter;
    Reads in(memory_);
    const Address bucket_count = in.u32(gnu_table_);
    if (bucket_count == 0) return 0;
    const Address first_hashed = in.u32(gnu_table_ + 4);
    const Address buckets = gnu_table_ + 16 + in.u32(gnu_table_ + 8) * kWord;
    Address index = in.u32(buckets + hash % bucket_count * 4);
    for (int i = 0; i < kMostSteps && index != 0 && in.ok(); ++i, ++index) {
      if (const Address address = address_if_named(index, name)) return address;
      const bool ends_chain = (in.u32(buckets + (bucket_count + index - first_hashed) * 4) & 1) != 0;
      if (ends_chain) break;
    }
    return 0;
  }

  Address by_sysv_hash(std::string_view name) const {
    uint32_t hash = 0;
    for (const unsigned char letter : name) {
      hash = (hash << 4) + letter;
      hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    Reads in(memory_);
    const Address bucket_count = in.u32(sysv_table_);
    if (bucket_count == 0) return 0;
    const Address buckets = sysv_table_ + 8;
    Address index = in.u32(buckets + hash % bucket_count * 4);
    for (int i = 0; i < kMostSteps && index != 0; ++i, index = in.u32(buckets + (bucket_count + index) * 4)) {
      if (const Address address = address_if_named(index, name)) return address;
    }
    return 0;
  }

  Address address_if_named(Address index, std::string_view name) const {
    Elf64_Sym symbol{};
    if (!memory_.copy(symbols_ + index * sizeof symbol, &symbol, sizeof symbol)) return 0;
    Reads in(memory_);
    const TextRef text{names_ + symbol.st_name, static_cast<uint32_t>(name.size())};
    const bool matches = in.u8(text.address + text.size) == 0 && in.equals(text, name) && in.ok();
    return matches && symbol.st_shndx != SHN_UNDEF ? bias_ + symbol.st_value : 0;
  }

  const M& memory_;
  Address bias_;
  Address symbols_ = 0;
  Address names_ = 0;
  Address gnu_table_ = 0;
  Address sysv_table_ = 0;
};

}  // namespace hotseam::unwind
