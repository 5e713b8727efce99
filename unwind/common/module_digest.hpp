// Tells apart builds that have no build-id, as many JDKs' have not. It reads only what nobody changes after loading, so
// the file and the loaded module give the same answer. Recordings hold it: a change needs a new kDigestMark.
#pragma once

#include <array>

#include "base/module_identity.hpp"
#include "unwind/common/module.hpp"

namespace hotseam::unwind {

struct ModuleDigest {
  std::array<char, kDigestMark.size()> mark;
  uint64_t sum;
};

template <Memory M>
AddressRange dynamic_strings(Reads<M>& in, const ModuleImage& image) {
  Address start = 0;
  uint64_t size = 0;
  for (Address entry = image.dynamic; entry != 0 && in.word(entry) != DT_NULL; entry += sizeof(Elf64_Dyn)) {
    if (in.word(entry) == DT_STRTAB) start = in.word(entry + kWord);
    if (in.word(entry) == DT_STRSZ) size = in.word(entry + kWord);
  }
  // The loader has added the bias, unless the section is read-only.
  if (!image.range.contains(start)) start += image.bias;
  return {start, start + size};
}

// It covers the sizes of the file and its segments, the exported names, and the places of the last functions, which
// move with any before them.
template <Memory M>
[[gnu::noinline]] std::optional<ModuleDigest> digest_of(const M& memory, const ModuleImage& image) {
  constexpr uint64_t kLongestPart = 4096;
  Reads in(memory);
  ModuleDigest digest{};
  for (size_t i = 0; i < kDigestMark.size(); ++i) digest.mark[i] = kDigestMark[i];
  const auto add_end_of = [&](Address start, uint64_t size) {
    for (uint64_t at = size - std::min(size, kLongestPart); at + 4 <= size && in.ok(); at += 4) {
      digest.sum = (digest.sum ^ digest.sum >> 32 ^ in.u32(start + at)) * 0x9e3779b97f4a7c15;
    }
  };
  const Address header = image.range.start;
  add_end_of(header, sizeof(Elf64_Ehdr));
  add_end_of(image.program_headers, in.u16(header + offsetof(Elf64_Ehdr, e_phnum)) * sizeof(Elf64_Phdr));
  const AddressRange names = dynamic_strings(in, image);
  add_end_of(names.start, names.end - names.start);
  // Every linker's version and encodings. A count and a table of pairs follow the pointer to .eh_frame.
  constexpr uint32_t kUsualTable = 0x3b031b01;
  if (const Address table = image.eh_frame_hdr; table != 0 && in.u32(table) == kUsualTable) {
    add_end_of(table + 12, uint64_t{in.u32(table + 8)} * 8);
  }
  return in.ok() ? std::optional(digest) : std::nullopt;
}

}  // namespace hotseam::unwind
