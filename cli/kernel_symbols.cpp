#include "cli/kernel_symbols.hpp"

#include <algorithm>
#include <charconv>

#include "base/file.hpp"
#include "base/perf_events.hpp"
#include "base/text.hpp"

namespace hotseam::cli {
namespace {

struct Symbol {
  uint64_t address;
  std::string_view name;  // empty unless it is code
};

// Its lines read "ffffffff81000000 T name", with "\t[module]" after some. Hidden addresses are 0.
std::vector<Symbol> parse_kallsyms(std::string_view text) {
  std::vector<Symbol> symbols;
  for (const std::string_view line : split(text, '\n')) {
    uint64_t address = 0;
    const size_t digits = std::from_chars(line.begin(), line.end(), address, 16).ptr - line.begin();
    if (address < kLowestKernelAddress || line.size() < digits + 4) continue;
    const std::string_view name = line.substr(digits + 3);
    const bool is_code = std::string_view("tTwW").find(line[digits + 1]) != std::string_view::npos;
    // A compiler's copies of a function, such as name.isra.0 and name.cold, are that function.
    symbols.push_back({address, is_code ? name.substr(0, name.find_first_of("\t.", 1)) : ""});
  }
  std::stable_sort(symbols.begin(), symbols.end(),
                   [](const Symbol& a, const Symbol& b) { return a.address < b.address; });
  return symbols;
}

struct KernelFiles {
  Result<std::string> boot_id = read_file(std::string(kBootIdFile));
  Result<std::string> kallsyms = read_file("/proc/kallsyms");
};

const KernelFiles& kernel_files() {
  static const KernelFiles files;
  return files;
}

}  // namespace

void preload_kernel_symbols() {
  kernel_files();
}

symbols::Symbolized look_up_in_kernel(std::string_view boot_id, std::span<const uint64_t> addresses) {
  // Nothing tells where a function ends, and code that the kernel generates may have no symbol.
  constexpr uint64_t kLongestFunction = 256 * 1024;
  symbols::Symbolized found;
  found.frames.resize(addresses.size());
  const auto& [this_boot, text] = kernel_files();
  if (!this_boot || trim(*this_boot) != boot_id) return found;
  if (!text) return found;
  const std::vector<Symbol> symbols = parse_kallsyms(*text);
  for (size_t i = 0; i < addresses.size(); ++i) {
    const auto after =
        std::upper_bound(symbols.begin(), symbols.end(), addresses[i],
                         [](uint64_t address, const Symbol& symbol) { return address < symbol.address; });
    if (after == symbols.begin()) continue;
    const Symbol& symbol = *std::prev(after);
    if (!symbol.name.empty() && addresses[i] - symbol.address < kLongestFunction) {
      found.frames[i].push_back({.function = std::string(symbol.name)});
    }
  }
  return found;
}

}  // namespace hotseam::cli
