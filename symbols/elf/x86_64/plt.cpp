#include "symbols/elf/plt.hpp"

#include "base/byte_reader.hpp"

namespace hotseam::symbols {
namespace {

constexpr std::string_view kEndbr64 = "\xf3\x0f\x1e\xfa";
constexpr std::string_view kBndPrefix = "\xf2";
constexpr std::string_view kJumpThroughRip = "\xff\x25";
constexpr uint64_t kUsualStubSize = 16;

}  // namespace

std::vector<PltStub> find_plt_stubs(const ElfFile& binary) {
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

}  // namespace hotseam::symbols
