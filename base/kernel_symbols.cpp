#include "base/kernel_symbols.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "base/file.hpp"
#include "base/perf_events.hpp"
#include "base/text.hpp"

namespace hotseam {

std::string kernel_text_id() {
  constexpr size_t kIdSize = 20;
  constexpr std::string_view kIdNote("\4\0\0\0\24\0\0\0\3\0\0\0GNU\0", 16);
  const std::string mark(kKernelTextMark);
  const Result<std::string> notes = read_file("/sys/kernel/notes");
  if (const size_t at = notes ? notes->find(kIdNote) : std::string::npos; at != std::string::npos) {
    return mark + notes->substr(at + kIdNote.size(), kIdSize);
  }
  const Result<std::string> boot_id = read_file(std::string(kBootIdFile));
  return mark + std::string(boot_id ? trim(*boot_id) : "");
}

// Its lines read "ffffffff81000000 T name", with "\t[module]" after some. Hidden addresses are 0.
void read_kernel_symbols(const std::string& path, const std::function<bool(const KernelSymbol&)>& visit) {
  // Not stdio: it calls malloc, whose lock a crashed thread may hold while the agent writes its last chunk.
  const UniqueFd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 4096> buffer{};
  std::string text;
  for (size_t next = 0;;) {
    const size_t end = text.find('\n', next);
    if (end == std::string::npos) {
      const ssize_t size = read(file.get(), buffer.data(), buffer.size());
      if (size <= 0) return;
      text.erase(0, std::exchange(next, 0)).append(buffer.data(), size);
      continue;
    }
    const std::string_view line = std::string_view(text).substr(next, end + 1 - next);
    next = end + 1;
    KernelSymbol symbol;
    const size_t digits = std::from_chars(line.begin(), line.end(), symbol.address, 16).ptr - line.begin();
    if (symbol.address < kLowestKernelAddress || line.size() < digits + 4) continue;
    const std::string_view name = line.substr(digits + 3);
    const bool is_code = std::string_view("tTwW").find(line[digits + 1]) != std::string_view::npos;
    // A compiler's copies of a function, such as name.isra.0 and name.cold, are that function.
    if (is_code) symbol.function = name.substr(0, name.find_first_of(".\t\n", 1));
    if (!visit(symbol)) return;
  }
}

KernelImage find_kernel_image(const std::string& path) {
  // x86-64 has its image in the first half of the last 2 GB, which saves reading the list beyond its first lines.
  constexpr uint64_t kFixedArea = 0xffff'ffff'8000'0000;
  constexpr uint64_t kModulesStart = 0xffff'ffff'c000'0000;
  constexpr uint64_t kLargestImage = uint64_t{256} << 20;
  KernelImage image;
  read_kernel_symbols(path, [&](const KernelSymbol& symbol) {
    if (symbol.function == "_stext") image.start = symbol.address;
    if (image.start >= kFixedArea) image.end = std::min(image.start + kLargestImage, kModulesStart);
    // The image's code ends at its first symbol of data.
    const bool is_past_code = symbol.function.empty() || symbol.function == "_etext";
    if (image.end == 0 && image.start != 0 && is_past_code && symbol.address > image.start) image.end = symbol.address;
    return image.end == 0;
  });
  return image;
}

}  // namespace hotseam
