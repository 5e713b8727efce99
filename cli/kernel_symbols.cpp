#include "cli/kernel_symbols.hpp"

#include <algorithm>
#include <charconv>

#include "base/file.hpp"
#include "base/perf_events.hpp"
#include "base/text.hpp"
#include "symbols/address_ranges.hpp"
#include "symbols/cache_entry.hpp"

namespace hotseam::cli {
namespace {

// The kernel's symbols as bytes: the header, the entries in order of address, then the names.
struct KernelTableHeader {
  uint64_t count = 0;
  // The kernel's own code, which stays as it is until the next boot. Modules and generated code come and go.
  uint64_t text_start = 0;
  uint64_t text_end = 0;
};

struct KernelTableEntry {
  uint64_t address;
  uint32_t name_start;
  uint32_t name_size;  // 0 unless it is code
};

// Its lines read "ffffffff81000000 T name", with "\t[module]" after some. Hidden addresses are 0.
std::string table_of_kallsyms(std::string_view text) {
  KernelTableHeader header;
  std::vector<KernelTableEntry> entries;
  std::string names;
  for (const std::string_view line : split(text, '\n')) {
    uint64_t address = 0;
    const size_t digits = std::from_chars(line.begin(), line.end(), address, 16).ptr - line.begin();
    if (address < kLowestKernelAddress || line.size() < digits + 4) continue;
    std::string_view name = line.substr(digits + 3);
    if (name == "_stext") header.text_start = address;
    if (name == "_etext") header.text_end = address;
    const bool is_code = std::string_view("tTwW").find(line[digits + 1]) != std::string_view::npos;
    // A compiler's copies of a function, such as name.isra.0 and name.cold, are that function.
    name = name.substr(0, is_code ? std::min(name.find('\t'), name.find('.', 1)) : 0);
    entries.push_back({address, static_cast<uint32_t>(names.size()), static_cast<uint32_t>(name.size())});
    names += name;
  }
  std::stable_sort(entries.begin(), entries.end(), [](const auto& a, const auto& b) { return a.address < b.address; });
  header.count = entries.size();
  std::string table;
  symbols::append_fixed(table, header);
  for (const KernelTableEntry& entry : entries) symbols::append_fixed(table, entry);
  return table + names;
}

symbols::Symbolized find_in_kernel_table(symbols::CheckedBytes& table, std::span<const uint64_t> addresses) {
  // Nothing tells where a function ends, and code that the kernel generates may have no symbol.
  constexpr uint64_t kLongestFunction = 256 * 1024;
  const uint64_t count = table.fixed<KernelTableHeader>(0).count;
  const auto place = [](uint64_t index) { return sizeof(KernelTableHeader) + index * sizeof(KernelTableEntry); };
  const auto entry_at = [&](uint64_t index) { return table.fixed<KernelTableEntry>(place(index)); };
  symbols::Symbolized found;
  for (const uint64_t address : addresses) {
    std::vector<symbols::Frame>& frames = found.frames.emplace_back();
    const uint64_t after = symbols::first_index_where(count, [&](uint64_t i) { return entry_at(i).address > address; });
    if (after == 0) continue;
    const KernelTableEntry entry = entry_at(after - 1);
    if (entry.name_size == 0 || address - entry.address >= kLongestFunction) continue;
    frames.push_back({.function = std::string(table.read(place(count) + entry.name_start, entry.name_size))});
  }
  return found;
}

bool lie_in_kernel_text(symbols::CheckedBytes& table, std::span<const uint64_t> addresses) {
  const auto header = table.fixed<KernelTableHeader>(0);
  return std::all_of(addresses.begin(), addresses.end(),
                     [&](uint64_t address) { return address >= header.text_start && address < header.text_end; });
}

const Result<std::string>& this_boot_id() {
  static const Result<std::string> id = read_file(std::string(kBootIdFile));
  return id;
}

const Result<std::string>& kallsyms_text() {
  static const Result<std::string> text = read_file("/proc/kallsyms");
  return text;
}

}  // namespace

void preload_kernel_symbols() {
  this_boot_id();
  kallsyms_text();
}

symbols::Symbolized look_up_in_kernel(std::string_view boot_id, std::span<const uint64_t> addresses) {
  symbols::Symbolized nothing;
  nothing.frames.resize(addresses.size());
  if (!this_boot_id() || trim(*this_boot_id()) != boot_id) return nothing;

  // The kernel takes longer to print its symbols than all the rest of a small conversion.
  const symbols::CacheEntry cache(symbols::CacheSettings::from_environment(), "kernel",
                                  symbols::CacheEntry::Kind::kIndex, boot_id);
  auto cached = cache.load();
  if (cached && lie_in_kernel_text(cached->bytes, addresses)) {
    symbols::Symbolized found = find_in_kernel_table(cached->bytes, addresses);
    if (cached->bytes.ok()) return found;
  }

  if (!kallsyms_text()) return nothing;
  const std::string bytes = table_of_kallsyms(*kallsyms_text());
  symbols::CheckedBytes table(bytes);
  const bool is_worth_saving = table.fixed<KernelTableHeader>(0).text_start != 0 && !(cached && cached->bytes.ok());
  if (is_worth_saving) static_cast<void>(cache.save(bytes));  // failing only costs time
  return find_in_kernel_table(table, addresses);
}

}  // namespace hotseam::cli
