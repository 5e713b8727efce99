#include "cli/convert/kernel_symbols.hpp"

#include <algorithm>

#include "base/file.hpp"
#include "base/kernel_symbols.hpp"
#include "base/perf_events.hpp"
#include "base/text.hpp"
#include "symbols/common/address_ranges.hpp"
#include "symbols/index/cache_entry.hpp"

namespace hotseam::cli {
namespace {

using KernelList = std::vector<std::pair<uint64_t, std::string>>;

struct RunningKernel {
  std::string text_id = kernel_text_id();
  KernelImage image = find_kernel_image(kKernelSymbolsFile);
  Result<std::string> boot_id = read_file(std::string(kBootIdFile));
};

const RunningKernel& running_kernel() {
  static const RunningKernel kernel;
  return kernel;
}

// In order of address.
const KernelList& running_symbols() {
  static const KernelList sorted = [] {
    KernelList list;
    read_kernel_symbols(kKernelSymbolsFile, [&](const KernelSymbol& symbol) {
      list.emplace_back(symbol.address, symbol.function);
      return true;
    });
    std::stable_sort(list.begin(), list.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
    return list;
  }();
  return sorted;
}

// A table of symbols as bytes is their count, these in order of address, and then the names.
struct KernelTableEntry {
  uint64_t address;
  uint32_t name_start;
  uint32_t name_size;  // 0 unless it is code
};

std::string table_of(const KernelList& list) {
  std::string table;
  std::string names;
  symbols::append_fixed<uint64_t>(table, list.size());
  for (const auto& [address, name] : list) {
    symbols::append_fixed(
        table, KernelTableEntry{address, static_cast<uint32_t>(names.size()), static_cast<uint32_t>(name.size())});
    names += name;
  }
  return table + names;
}

symbols::Symbolized find_in_kernel_table(symbols::CheckedBytes& table, std::span<const uint64_t> addresses) {
  const auto count = table.fixed<uint64_t>(0);
  const auto place = [](uint64_t index) { return sizeof(uint64_t) + index * sizeof(KernelTableEntry); };
  const auto entry_at = [&](uint64_t index) { return table.fixed<KernelTableEntry>(place(index)); };
  symbols::Symbolized found;
  for (const uint64_t address : addresses) {
    std::vector<symbols::Frame>& frames = found.frames.emplace_back();
    const uint64_t after = symbols::first_index_where(count, [&](uint64_t i) { return entry_at(i).address > address; });
    if (after == 0) continue;
    const KernelTableEntry entry = entry_at(after - 1);
    if (entry.name_size == 0 || address - entry.address >= kLongestKernelFunction) continue;
    frames.push_back({.function = std::string(table.read(place(count) + entry.name_start, entry.name_size))});
  }
  return found;
}

symbols::Symbolized find_in_kernel_list(const KernelList& list, std::span<const uint64_t> addresses) {
  const std::string bytes = table_of(list);
  symbols::CheckedBytes table(bytes);
  return find_in_kernel_table(table, addresses);
}

symbols::Symbolized look_up_offsets(std::string_view text_id, std::span<const uint64_t> offsets) {
  // The kernel takes longer to print its symbols than all the rest of a small conversion.
  const symbols::CacheEntry cache(symbols::CacheSettings::from_environment(), "kernel",
                                  symbols::CacheEntry::Kind::kIndex, text_id);
  if (auto cached = cache.load()) {
    symbols::Symbolized found = find_in_kernel_table(cached->bytes, offsets);
    if (cached->bytes.ok()) return found;
  }
  KernelList image;
  if (const RunningKernel& kernel = running_kernel(); text_id == kernel.text_id) {
    for (const auto& [address, name] : running_symbols()) {
      if (kernel.image.contains(address)) image.emplace_back(address - kernel.image.start, name);
    }
  }
  if (!image.empty()) static_cast<void>(cache.save(table_of(image)));  // failing only costs time
  return find_in_kernel_list(image, offsets);
}

// Format version 2 has run-time addresses, which hold for one boot.
symbols::Symbolized look_up_addresses(std::string_view boot_id, std::span<const uint64_t> addresses) {
  const RunningKernel& kernel = running_kernel();
  if (!kernel.boot_id || trim(*kernel.boot_id) != boot_id) return find_in_kernel_list({}, addresses);
  std::vector<uint64_t> offsets;
  for (const uint64_t address : addresses) {
    if (!kernel.image.contains(address)) return find_in_kernel_list(running_symbols(), addresses);
    offsets.push_back(address - kernel.image.start);
  }
  return look_up_offsets(kernel.text_id, offsets);
}

}  // namespace

void preload_kernel_symbols() {
  running_kernel();
  running_symbols();
}

symbols::Symbolized look_up_in_kernel(std::string_view build_id, std::span<const uint64_t> addresses) {
  if (build_id.starts_with(kKernelTextMark)) return look_up_offsets(build_id, addresses);
  if (build_id.starts_with(kKernelFunctionMark)) {
    return find_in_kernel_list({{0, std::string(build_id.substr(kKernelFunctionMark.size()))}}, addresses);
  }
  return look_up_addresses(build_id, addresses);
}

}  // namespace hotseam::cli
