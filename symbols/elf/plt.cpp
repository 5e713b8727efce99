#include "symbols/elf/plt.hpp"

#include <array>

#include "base/byte_reader.hpp"

namespace hotseam::symbols {
namespace {

constexpr std::string_view kEndbr64 = "\xf3\x0f\x1e\xfa";
constexpr std::string_view kBndPrefix = "\xf2";
constexpr std::string_view kJumpThroughRip = "\xff\x25";
constexpr uint64_t kUsualStubSize = 16;

std::vector<PltStub> x86_64_stubs(const ElfFile& binary) {
  std::vector<PltStub> stubs;
  for (const std::string_view name : {".plt", ".plt.sec", ".plt.got"}) {
    const Section& section = binary.section(name);
    const uint64_t size = section.header.sh_entsize == 8 ? 8 : kUsualStubSize;
    for (uint64_t offset = 0; offset + size <= section.bytes.size(); offset += size) {
      std::string_view code = section.bytes.substr(offset, size);
      if (code.starts_with(kEndbr64)) code.remove_prefix(kEndbr64.size());
      if (code.starts_with(kBndPrefix)) code.remove_prefix(kBndPrefix.size());
      ByteReader reader(code);
      if (reader.bytes(kJumpThroughRip.size()) != kJumpThroughRip) continue;
      const auto displacement = reader.fixed<int32_t>();
      const uint64_t address = section.header.sh_addr + offset;
      if (reader.ok()) stubs.push_back({address, size, address + size - reader.remaining() + displacement});
    }
  }
  return stubs;
}

// A stub is adrp x16 and ldr x17, perhaps after a landing pad, and ends with br x17.
std::vector<PltStub> aarch64_stubs(const ElfFile& binary) {
  constexpr uint32_t kLandingPad = 0xd503'245f;
  constexpr uint32_t kJumpToX17 = 0xd61f'0220;
  const Section& section = binary.section(".plt");
  std::vector<PltStub> stubs;
  PltStub open{};
  std::array<uint32_t, 3> last{};  // the newest first
  for (ByteReader reader(section.bytes); reader.remaining() >= 4;) {
    last = {reader.fixed<uint32_t>(), last[0], last[1]};
    const uint64_t end = section.header.sh_addr + section.bytes.size() - reader.remaining();
    if ((last[1] & 0x9f00'001f) == 0x9000'0010 && (last[0] & 0xffc0'03ff) == 0xf940'0211) {
      const int64_t pages = int64_t{static_cast<int32_t>(last[1] << 8) >> 13} * 4 + (last[1] >> 29 & 3);
      open = {end - (last[2] == kLandingPad ? 12 : 8), 0,
              ((end - 8) & ~uint64_t{0xfff}) + pages * 4096 + uint64_t{last[0] >> 10 & 0xfff} * 8};
    } else if (open.slot != 0 && last[0] == kJumpToX17) {
      stubs.push_back({open.address, end - open.address, open.slot});
      open = {};
    }
  }
  return stubs;
}

}  // namespace

std::vector<PltStub> find_plt_stubs(const ElfFile& binary) {
  return binary.machine() == EM_AARCH64 ? aarch64_stubs(binary) : x86_64_stubs(binary);
}

}  // namespace hotseam::symbols
