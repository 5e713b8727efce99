#include "symbols/symbolizer.hpp"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "base/module_identity.hpp"
#include "base/text.hpp"
#include "log/xlog.hpp"
#include "symbols/dwarf/debug_files.hpp"
#include "symbols/elf/elf_file.hpp"
#include "symbols/name_source.hpp"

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
  if (!file || binary.is_checked || file->build_id() == binary.build_id) return file;
  if (is_digest(binary.build_id)) return Error{quote(binary.path) + " is not the one that ran (its contents differ)"};
  return Error{quote(binary.path) + " is not the one that ran (its build-id is " + described(file->build_id()) +
               ", not " + described(binary.build_id) + ")"};
}

bool has_parameters(const std::string& name) {
  return name.ends_with(')') && !name.ends_with("operator()");
}

// Whether the symbol is the function that the DWARF names, and says more: its parameters, or (with clang's
// -gline-tables-only, which records no scopes) its class.
bool is_fuller_name(const std::string& symbol, const std::string& dwarf_name) {
  if (has_parameters(dwarf_name)) return false;
  if (symbol.find('(') == std::string::npos) return false;
  const std::string name = short_function_name(symbol);
  return name == dwarf_name || (dwarf_name.find("::") == std::string::npos && name.ends_with("::" + dwarf_name));
}

// `demangled` caches the names, since a profile has the same inlined functions over and over.
void demangle_names(std::vector<Frame>& frames, std::unordered_map<std::string, std::string>& demangled) {
  for (Frame& frame : frames) {
    if (frame.function.empty()) {
      const auto [entry, is_new] = demangled.try_emplace(frame.linkage_name);
      if (is_new) entry->second = demangle(frame.linkage_name);
      frame.function = entry->second;
    }
    if (frame.linkage_name == frame.function) frame.linkage_name.clear();
  }
}

void complete_from_symbol(std::vector<Frame>& frames, const std::string& spelled) {
  std::string symbol = demangle(spelled);
  if (frames.empty()) frames.emplace_back();
  std::string& outermost = frames.back().function;
  if (outermost.empty() || is_fuller_name(symbol, outermost)) {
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

void log_files(const BinaryId& id, const BinaryFiles& files) {
  using xlog::Level;
  if (!xlog::enabled(Level::info, "dwarf")) return;
  xlog::Event event("dwarf");
  event.add(Level::info, id.path + (files.dwarf != nullptr ? ": DWARF from " + files.dwarf->path() : ": no DWARF"));
  event.add(Level::debug, " - build-id " + described(id.build_id));
  if (files.debug_file != nullptr) event.add(Level::debug, " - debug file " + files.debug_file->path());
  if (files.supplement != nullptr) event.add(Level::debug, " - supplement " + files.supplement->path());
  xlog::write(event);
}

void log_steps(const std::string& path, size_t address_count, const std::vector<TimedStep>& steps) {
  using xlog::Level;
  if (!xlog::enabled(Level::info, "dwarf+time")) return;
  const auto took = [](uint64_t nanoseconds) { return ": " + std::to_string(nanoseconds / 1000) + " us"; };
  uint64_t total = 0;
  for (const TimedStep& step : steps) total += step.nanoseconds;
  xlog::Event event("dwarf+time");
  event.add(Level::info, path + ", " + std::to_string(address_count) +
                             (address_count == 1 ? " address" : " addresses") + took(total));
  for (const TimedStep& step : steps) event.add(Level::debug, " - " + step.name + took(step.nanoseconds));
  xlog::write(event);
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
  void open_files(const BinaryId& id, const Settings& settings, DebugFileFinder& finder);

  std::string path;
  std::vector<std::string> problems;
  std::optional<ElfFile> binary;
  std::optional<ElfFile> debug_file;
  std::optional<ElfFile> supplement;
  std::optional<NameSource> names;
  StepTimer timer;
};

void Symbolizer::Sources::open_files(const BinaryId& id, const Settings& settings, DebugFileFinder& finder) {
  auto opened = settings.binary_use != Settings::BinaryUse::kNever ? open_binary(id) : Error{};
  if (opened) binary = std::move(*opened);
  if (binary && binary->has_dwarf()) return;
  const std::string_view build_id = linkers_build_id(id.build_id);
  debug_file = finder.on_disk(build_id, pointer_to(binary));
  if (binary && debug_file && debug_file->has_dwarf()) return;
  const Whole indexed = whole_index_of(settings.cache, build_id);
  if (!(debug_file && debug_file->has_dwarf()) && indexed != Whole::kDwarf) {
    auto fetched = finder.fetched_file(build_id, quote(id.path));
    if (fetched && (!debug_file || fetched->has_dwarf())) debug_file = std::move(fetched);
  }

  if (settings.binary_use != Settings::BinaryUse::kNeeded) return;
  if (binary) {
    if (!binary->sections().empty() || debug_file || indexed != Whole::kNo) return;
    problems.push_back(quote(id.path) + " has no section headers, so its functions have no names; install its " +
                       "debug file");
  } else if (debug_file || indexed != Whole::kNo) {
    problems.push_back(opened.error().message + "; its names come from " +
                       (debug_file ? quote(debug_file->path()) : "its index") + ", which has the right build-id");
  } else {
    problems.push_back(opened.error().message + ", so its functions have no names; " +
                       (id.path == kVdso ? "symbolize under the kernel that ran it"
                                         : "name a folder that holds it or its debug file with --debug-dir"));
  }
}

Symbolizer::Symbolizer(const BinaryId& binary, const Settings& settings) : sources_(std::make_unique<Sources>()) {
  Sources& sources = *sources_;
  DebugFileFinder finder(settings, sources.problems);
  sources.open_files(binary, settings, finder);
  BinaryFiles files{pointer_to(sources.binary), pointer_to(sources.debug_file)};
  const ElfFile* described_in = files.debug_file != nullptr ? files.debug_file : files.binary;
  if (described_in != nullptr && described_in->has_dwarf()) {
    files.dwarf = described_in;
    sources.supplement = finder.supplement(*described_in);
    files.supplement = pointer_to(sources.supplement);
    files.lacks_supplement = !sources.supplement && needs_supplement(*described_in);
  }
  sources.path = binary.path;
  log_files(binary, files);
  if (!settings.cache.problem.empty()) sources.problems.push_back(settings.cache.problem);
  sources.names.emplace(files, linkers_build_id(binary.build_id), settings.cache, settings.aranges_memory);
  sources.timer.end_step("find the files");
}

Symbolizer::~Symbolizer() = default;

Symbolized Symbolizer::look_up(std::span<const uint64_t> addresses) {
  NameSource& names = *sources_->names;
  StepTimer& timer = sources_->timer;
  timer.restart();
  Symbolized result{.problems = sources_->problems};
  result.frames = names.dwarf_frames(addresses, result.problems, timer);
  std::unordered_map<std::string, std::string> demangled;
  for (size_t position = 0; position < addresses.size(); ++position) {
    std::vector<Frame>& frames = result.frames[position];
    // Go's DWARF can have wrong lines for inlined calls in a file that uses cgo.
    if (std::vector<Frame> in_go = names.go_frames(addresses[position]); !in_go.empty()) frames = std::move(in_go);
    demangle_names(frames, demangled);
    const bool needs_symbol = frames.empty() || !has_parameters(frames.back().function);
    complete_from_symbol(frames, needs_symbol ? names.symbol_at(addresses[position]) : "");
  }
  timer.end_step("read symbols and demangle");
  names.save(timer);
  drop_repeats(result.problems);
  result.has_dwarf = names.has_dwarf();
  result.steps = timer.take();
  log_steps(sources_->path, addresses.size(), result.steps);
  result.info_bytes_inflated = names.info_bytes_inflated();
  return result;
}

void Symbolizer::keep_symbols() {
  sources_->names->keep_symbols();
}

Result<Indexed> Symbolizer::build_index(const std::function<void(double)>& progress) {
  Indexed result{.has_dwarf = sources_->names->has_dwarf(), .problems = sources_->problems};
  const auto path = sources_->names->build_index(progress, result.problems);
  if (!path) return path.error();
  result.path = *path;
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
