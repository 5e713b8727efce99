// A process on paper: sparse memory, registers, and one ELF library with call frame information.
#pragma once

#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "tests/unwind/processor.hpp"
#include "unwind/module_finder.hpp"

namespace hotseam::test {

using unwind::Address;
using unwind::kWord;

// "48 8b ec" as bytes.
inline std::string hex(std::string_view digits) {
  std::string bytes;
  for (size_t at = 0; at + 1 < digits.size(); at += 3) {
    bytes += static_cast<char>(std::stoi(std::string(digits.substr(at, 2)), nullptr, 16));
  }
  return bytes;
}

// The instructions, again and again.
inline std::string repeated(const char* digits, size_t size) {
  std::string bytes;
  while (bytes.size() < size) bytes += hex(digits);
  return bytes.substr(0, size);
}

// The caches are large, start as zeros, and are touched in few places.
template <class T>
auto zeroed() {
  return std::unique_ptr<T, decltype(&std::free)>(static_cast<T*>(std::calloc(1, sizeof(T))), std::free);
}

class FakeMemory {
 public:
  struct Region {
    Address start;
    std::string bytes;
  };

  const std::vector<Region>& regions() const { return regions_; }
  void map(Address start, size_t size) { regions_.push_back({start, std::string(size, '\0')}); }

  void write(Address address, std::string_view bytes) {
    char* place = const_cast<char*>(find(address, bytes.size()));
    if (place == nullptr) throw std::logic_error("the test writes to unmapped memory");
    bytes.copy(place, bytes.size());
  }
  template <class T = Address>
  void put(Address address, const std::type_identity_t<T>& value) {
    write(address, {reinterpret_cast<const char*>(&value), sizeof value});
  }
  Address word(Address address) const { return unwind::read_word(*this, address).value(); }
  std::string text(unwind::TextRef text) const {
    const char* place = find(text.address, text.size);
    return place != nullptr ? std::string(place, text.size) : "";
  }

  bool copy(Address address, void* buffer, size_t size) const {
    const uint64_t number = reads++;
    const bool fails = number == failing_read || (number > failing_read && later_reads_fail);
    const char* place = fails ? nullptr : find(address, size);
    if (place != nullptr) std::memcpy(buffer, place, size);
    if (place != nullptr && log != nullptr) log->push_back(address);
    return place != nullptr;
  }
  template <class T>
  bool read(Address address, T& value) const {
    return copy(address, &value, sizeof value);
  }

  mutable uint64_t reads = 0;
  uint64_t failing_read = UINT64_MAX;
  bool later_reads_fail = false;
  std::vector<Address>* log = nullptr;  // of the reads that succeed

 private:
  const char* find(Address address, size_t size) const {
    for (const Region& region : regions_) {
      const Address offset = address - region.start;
      if (offset < region.bytes.size() && size <= region.bytes.size() - offset) return region.bytes.data() + offset;
    }
    return nullptr;
  }

  std::vector<Region> regions_;
};

// Runs `work` once for each read that it makes, with that read failing, and again with the later ones failing too.
// `judge` gets each result when memory reads again, and gives what is wrong or nothing. Gives the first such fault.
template <class Work, class Judge>
std::string fault_with_failed_reads(FakeMemory& memory, Work work, Judge judge) {
  for (uint64_t first = 0;; ++first) {
    for (const bool lasts : {false, true}) {
      memory.reads = 0;
      memory.failing_read = first;
      memory.later_reads_fail = lasts;
      const auto result = work();
      memory.failing_read = UINT64_MAX;
      if (memory.reads <= first) return first != 0 ? "" : "nothing was read";
      const std::string fault = judge(result);
      if (!fault.empty()) return "read " + std::to_string(first) + (lasts ? " and later ones: " : ": ") + fault;
    }
  }
}

struct FakeProcess {
  static constexpr Address kLibrary = 0x5000'0000;
  static constexpr Address kLink = 0x6000'0000;
  static constexpr Address kContext = kLink + 0x400;
  static constexpr Address kStack = 0x7000'0000;
  static constexpr Address kStackEnd = kStack + 0x4000;

  // The library's functions, 256 bytes each. All but the first have frames of four words that save fp.
  static constexpr Address kFirst = kLibrary + 0x1000;      // a thread's first frame
  static constexpr Address kPlain = kLibrary + 0x1100;      // its frame ends at sp + 32
  static constexpr Address kComplex = kLibrary + 0x1200;    // its frame ends 32 past another register
  static constexpr Address kUncharted = kLibrary + 0x1300;  // it has no call frame information

  FakeProcess() {
    memory.map(kStack, kStackEnd - kStack);
    memory.map(kLibrary, 0x2000);
    memory.map(kLink, 0x2000);
    load_library("first build");
    sp() = kStackEnd - 64;
  }

  void load_library(const std::string& build_id) {
    constexpr Address kNote = 0x200;
    constexpr Address kDynamic = 0x300;
    constexpr Address kIndex = 0x400;
    constexpr Address kCie = 0x500;
    memory.put<Elf64_Ehdr>(kLibrary, {.e_ident = {0x7f, 'E', 'L', 'F'}, .e_phoff = 64, .e_phnum = 4});
    memory.put<std::array<Elf64_Phdr, 4>>(kLibrary + 64, {{{.p_type = PT_LOAD, .p_memsz = 0x2000},
                                                           {.p_type = PT_NOTE, .p_vaddr = kNote, .p_memsz = 64},
                                                           {.p_type = PT_DYNAMIC, .p_vaddr = kDynamic},
                                                           {.p_type = PT_GNU_EH_FRAME, .p_vaddr = kIndex}}});
    memory.put<Elf64_Nhdr>(kLibrary + kNote, {4, static_cast<uint32_t>(build_id.size()), NT_GNU_BUILD_ID});
    memory.write(kLibrary + kNote + 12, hex("47 4e 55 00") + build_id);
    memory.write(kLink + 0x100, "libfake.so");
    memory.put(kLink + offsetof(link_map, l_addr), kLibrary);
    memory.put(kLink + offsetof(link_map, l_name), kLink + 0x100);
    memory.put(kLink + offsetof(link_map, l_ld), kLibrary + kDynamic);

    memory.write(kLibrary + kCie, hex(processor::kCie));
    memory.write(kLibrary + kIndex, hex("01 1b 03 3b 00 00 00 00 03 00 00 00"));
    const auto& programs = processor::kFramePrograms;
    for (uint32_t i = 0; i < programs.size(); ++i) {
      const uint32_t fde = kCie + 32 * (i + 1);
      memory.put<uint32_t>(kLibrary + fde, 28);
      memory.put<uint32_t>(kLibrary + fde + 4, fde + 4 - kCie);
      memory.put(kLibrary + fde + 8, kFirst + 0x100 * i);
      memory.put(kLibrary + fde + 16, 0x100);
      memory.write(kLibrary + fde + 24, hex(programs[i]));
      memory.put<uint32_t>(kLibrary + kIndex + 12 + 8 * i, 0x1000 + 0x100 * i - kIndex);
      memory.put<uint32_t>(kLibrary + kIndex + 16 + 8 * i, fde - kIndex);
    }
    memory.write(kFirst, repeated(processor::kTrap, 0x400));
    const std::string call = hex(processor::kCall);
    for (const Address function : {kFirst, kPlain, kComplex, kUncharted})
      memory.write(function + 16 - call.size(), call);
  }

  Address& sp() { return registers[processor::kSp]; }
  Address& fp() { return registers[processor::kFp]; }
  void push(Address value) { memory.put(sp() -= kWord, value); }
  Address pop() { return memory.word((sp() += kWord) - kWord); }

  // The present frame calls code that has not run yet.
  void call(Address function) {
#ifdef __x86_64__
    push(pc);
#else
    registers[unwind::kLr] = pc;
#endif
    pc = function;
  }

  // The present frame calls `function`, which comes to a call of its own.
  void call_native(Address function) {
    push(pc);
    push(fp());
    sp() -= 2 * kWord;
    fp() = 0x1234;
    pc = function + 16;
  }

  unwind::Frame interrupt() {
    ucontext_t context{};
    for (size_t i = 0; i < registers.size(); ++i) processor::register_in(context, i) = registers[i];
    processor::register_in(context, registers.size()) = pc;
    memory.put<ucontext_t>(kContext, context);
    return {unwind::CodeAddress::interrupted_at(pc), sp(), fp(), kContext};
  }

  FakeMemory memory;
  unwind::LoaderList loader{kLink, kLibrary};
  std::array<Address, unwind::kRegisters> registers{};
  Address pc = kFirst + 16;
};

}  // namespace hotseam::test
