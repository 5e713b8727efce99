#include "symbols/symbolizer.hpp"

#include <algorithm>
#include <optional>

#include "base/text.hpp"
#include "symbols/debug_files.hpp"
#include "symbols/debug_info.hpp"
#include "symbols/elf_file.hpp"
#include "symbols/symbol_table.hpp"

namespace hotseam::symbols {
namespace {

constexpr std::string_view kVdso = "[vdso]";
constexpr std::string_view kUnknownFunction = "??";

template <class T>
const T* pointer_to(const std::optional<T>& value) {
  return value ? &*value : nullptr;
}

Result<ElfFile> open_path(const std::string& path) {
  return path == kVdso ? ElfFile::of_this_vdso() : ElfFile::open(path);
}

std::string described(std::string_view build_id) {
  return build_id.empty() ? "none" : hex_of_bytes(build_id);
}

Result<ElfFile> open_binary(const BinaryId& binary) {
  auto file = open_path(binary.path);
  if (!file || file->build_id() == binary.build_id) return file;
  return Error{quote(binary.path) + " is not the one that ran (its build-id is " + described(file->build_id()) +
               ", not " + described(binary.build_id) + ")"};
}

// Whether the symbol is the function that the DWARF names, and says more: its parameters, or (with clang's
// -gline-tables-only, which records no scopes) its class.
bool says_more(const std::string& symbol, const std::string& dwarf_name) {
  if (dwarf_name.ends_with(')') && !dwarf_name.ends_with("operator()")) return false;
  if (symbol.find('(') == std::string::npos) return false;
  const std::string name = short_function_name(symbol);
  return name == dwarf_name || (dwarf_name.find("::") == std::string::npos && name.ends_with("::" + dwarf_name));
}

void complete_from_symbol(std::vector<Frame>& frames, const std::string& spelled) {
  std::string symbol = demangle(spelled);
  if (frames.empty()) frames.emplace_back();
  std::string& outermost = frames.back().function;
  if (outermost.empty() || says_more(symbol, outermost)) {
    frames.back().linkage_name = symbol != spelled ? spelled : "";
    outermost = std::move(symbol);
  } else if (frames.back().linkage_name.empty() && outermost.ends_with("::" + spelled)) {
    frames.back().linkage_name = spelled;  // extern "C" in a namespace, or Rust's no_mangle
  }
  if (frames.size() == 1 && outermost.empty()) frames.clear();
  for (Frame& frame : frames) {
    if (frame.function.empty()) frame.function = kUnknownFunction;
  }
}

void drop_repeats(std::vector<std::string>& problems) {
  std::vector<std::string> distinct;
  for (std::string& problem : problems) {
    if (std::find(distinct.begin(), distinct.end(), problem) == distinct.end()) distinct.push_back(std::move(problem));
  }
  problems = std::move(distinct);
}

}  // namespace

struct Symbolizer::Sources {
  void open_files(const BinaryId& id, DebugFileFinder& finder);
  void load_dwarf(const ElfFile& file, DebugFileFinder& finder, const Settings& settings);

  std::vector<std::string> problems;
  std::optional<ElfFile> binary;
  std::optional<ElfFile> debug_file;
  std::optional<ElfFile> supplement;
  std::optional<SymbolTable> symbols;
  std::optional<DebugInfo> dwarf;
};

void Symbolizer::Sources::open_files(const BinaryId& id, DebugFileFinder& finder) {
  auto opened = open_binary(id);
  if (opened) binary = std::move(*opened);
  if (!binary || !binary->has_dwarf()) debug_file = finder.separate_file(id.build_id, pointer_to(binary));
  if (binary) {
    if (!binary->sections().empty() || debug_file) return;
    problems.push_back(quote(id.path) + " has no section headers, so its functions have no names; install its " +
                       "debug file");
  } else if (debug_file) {
    problems.push_back(opened.error().message + "; its names come from " + quote(debug_file->path()) +
                       ", which has the right build-id");
  } else {
    problems.push_back(opened.error().message + ", so its functions have no names; " +
                       (id.path == kVdso ? "symbolize under the kernel that ran it"
                                         : "put the binary that ran there, or install its debug file"));
  }
}

void Symbolizer::Sources::load_dwarf(const ElfFile& file, DebugFileFinder& finder, const Settings& settings) {
  const auto load = [&](const ElfFile& from) -> std::optional<DwarfImage> {
    auto image = DwarfImage::load(from);
    if (image) return std::move(*image);
    problems.push_back("source lines or inlined functions are missing: " + image.error().message);
    return std::nullopt;
  };
  auto image = load(file);
  if (!image) return;
  supplement = finder.supplement(file);
  dwarf.emplace(std::move(*image), supplement ? load(*supplement) : std::nullopt, settings.aranges_memory);
}

Symbolizer::Symbolizer(const BinaryId& binary, const Settings& settings) : sources_(std::make_unique<Sources>()) {
  Sources& sources = *sources_;
  DebugFileFinder finder(settings.debug_folders, sources.problems, settings.debuginfod);
  sources.open_files(binary, finder);
  sources.symbols.emplace(pointer_to(sources.binary), pointer_to(sources.debug_file));
  const std::optional<ElfFile>& described_in = sources.debug_file ? sources.debug_file : sources.binary;
  if (described_in && described_in->has_dwarf()) sources.load_dwarf(*described_in, finder, settings);
}

Symbolizer::~Symbolizer() = default;

Symbolized Symbolizer::look_up(std::span<const uint64_t> addresses) {
  Symbolized result{.has_dwarf = sources_->dwarf.has_value(), .problems = sources_->problems};
  if (result.has_dwarf) result.frames = sources_->dwarf->look_up(addresses, result.problems);
  result.frames.resize(addresses.size());
  for (size_t position = 0; position < addresses.size(); ++position) {
    complete_from_symbol(result.frames[position], sources_->symbols->symbol_at(addresses[position]));
  }
  drop_repeats(result.problems);
  return result;
}

BinaryId identify(const std::string& path) {
  const auto file = open_path(path);
  return {path, file ? std::string(file->build_id()) : ""};
}

Symbolized symbolize(const BinaryId& binary, std::span<const uint64_t> addresses) {
  return Symbolizer(binary).look_up(addresses);
}

}  // namespace hotseam::symbols
