#include "cli/convert/finishing.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include "base/file.hpp"
#include "base/kernel_symbols.hpp"
#include "base/module_identity.hpp"
#include "base/perf_events.hpp"
#include "base/text.hpp"
#include "cli/convert/function_starts.hpp"
#include "cli/convert/kernel_symbols.hpp"
#include "cli/convert/native_code.hpp"
#include "cli/convert/terminal.hpp"
#include "log/xlog.hpp"
#include "unwind/common/copied_stack.hpp"
#include "unwind/common/eh_frame.hpp"
#include "unwind/common/elf_image.hpp"

namespace hotseam::cli {
namespace {

using recording::Finish;
using recording::NativeAddress;
using recording::Recording;

// How much is known of an address, from the least.
enum class Known : uint8_t { nothing, start, name, line };

Known known_by(const std::vector<recording::SourceFrame>& chain) {
  if (chain.empty()) return Known::nothing;
  if (chain.back().function.empty()) return Known::start;
  return chain.front().line != 0 ? Known::line : Known::name;
}

// Gives each address that has no symbol the start of its function, so that the function's samples count together.
void group_unnamed(const unwind::ElfImage& image, symbols::Symbolizer& symbolizer, std::span<const uint64_t> addresses,
                   std::vector<std::vector<recording::SourceFrame>>& chains) {
  std::vector<size_t> positions;
  std::vector<uint64_t> first_two_bytes;
  for (size_t i = 0; i < addresses.size(); ++i) {
    const std::optional<uint64_t> start = chains[i].empty() ? function_start(image, addresses[i]) : std::nullopt;
    if (!start) continue;
    chains[i] = {{.start = *start}};
    positions.push_back(i);
    first_two_bytes.insert(first_two_bytes.end(), {*start, *start + 1});
  }
  if (positions.empty()) return;
  // An exported symbol with no size names only its first byte, and here its function's end is known.
  const std::vector<std::vector<symbols::Frame>> frames = symbolizer.look_up(first_two_bytes).frames;
  for (size_t i = 0; i < positions.size(); ++i) {
    const bool has_no_size = !frames[2 * i].empty() && frames[2 * i + 1].empty();
    if (has_no_size && unwind::find_frame_info(image, image.eh_frame_hdr(), addresses[positions[i]])) {
      chains[positions[i]] = {{frames[2 * i].back().function}};
    }
  }
}

std::string debug_package_of_libjvm(const std::string& path) {
  constexpr std::string_view kDebianPrefix = "/usr/lib/jvm/java-";
  const std::string version =
      path.substr(0, path.find('-', kDebianPrefix.size())).substr(std::min(kDebianPrefix.size(), path.size()));
  if (path.starts_with(std::string(kDebianPrefix) + version + "-openjdk-")) return "openjdk-" + version + "-dbg";
  return "this JDK's debug symbols (on Debian and Ubuntu openjdk-N-dbg, on Fedora java-N-openjdk-headless-debuginfo)";
}

}  // namespace

void timed(std::vector<symbols::TimedStep>& steps, std::string name, const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  steps.push_back({std::move(name),
                   static_cast<uint64_t>(std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count())});
}

bool index_knows_more(const Recording& recording, const Finish& finish) {
  // For each module: the most and the least that is known of its addresses.
  std::map<uint32_t, std::pair<Known, Known>> modules;
  for (const recording::Site& site : recording.sites) {
    if (site.kind != recording::Site::Kind::native) continue;
    if (const auto seen = modules.find(site.module); seen != modules.end() && seen->second.first == Known::line)
      continue;
    const auto chain = finish.symbols.find({site.module, site.address});
    const Known known = chain != finish.symbols.end() ? known_by(chain->second) : Known::nothing;
    auto& [most, least] = modules.try_emplace(site.module, known, known).first->second;
    most = std::max(most, known);
    least = std::min(least, known);
  }
  const symbols::CacheSettings cache = symbols::CacheSettings::from_environment();
  return std::any_of(modules.begin(), modules.end(), [&](const auto& module) {
    const auto [most, least] = module.second;
    if (most == Known::line) return false;
    const auto whole = symbols::whole_index_of(cache, linkers_build_id(recording.modules[module.first].build_id));
    return whole == symbols::Whole::kDwarf || (whole == symbols::Whole::kNames && least < Known::name);
  });
}

Finisher::Finisher(Recording& recording, std::optional<Finish> earlier, const ViewOptions& view, Scope scope)
    : recording_(recording),
      earlier_(std::move(earlier)),
      scope_(scope),
      settings_(symbols::Settings::with_store(view.debug_dirs, view.uses_debuginfod)),
      agent_degradations_(recording.degradations.size()) {
  timed(steps_, "unwinding copied stacks with libunwind", [&] { unwind_copied_stacks(); });
  recording::apply_finish({.unwound = unwound_}, recording);
  visited_nodes_.resize(recording.stacks.size());
}

// The agent's copy if the library has left the disk, else the recorded path if it has that build, else the store's.
std::string Finisher::file_of(const symbols::BinaryId& recorded) const {
  if (recorded.build_id.empty()) return recorded.path;
  const auto has_the_code = [&](const std::string& path) {
    const auto image = unwind::ElfImage::open(path, recorded.build_id);
    // A separate debug file has the build-id too.
    uint8_t byte = 0;
    return image && (image->eh_frame_hdr() == 0 || image->read(image->eh_frame_hdr(), byte));
  };
  const char* copies = std::getenv(kRescuedFilesVariable);
  for (const std::string_view copy : split(copies != nullptr ? copies : "", ':')) {
    if (has_the_code(std::string(copy))) return std::string(copy);
  }
  if (settings_.store->folders().empty() || has_the_code(recorded.path)) return recorded.path;
  // Files with no build-id can only be found by their name.
  const std::vector<std::string> stored = is_digest(recorded.build_id)
                                              ? settings_.store->files_named(std::string(base_name(recorded.path)))
                                              : settings_.store->files_with_build_id(recorded.build_id);
  const auto found = std::find_if(stored.begin(), stored.end(), has_the_code);
  return found != stored.end() ? *found : recorded.path;
}

void Finisher::unwind_copied_stacks() {
  std::vector<std::string> paths(recording_.modules.size());
  unwind::CopiedStackUnwinder unwinder;
  for (const recording::CopiedStack& copied : recording_.copied_stacks) {
    const recording::UnwoundFrames* earlier = earlier_ ? &earlier_->unwound[unwound_.size()] : nullptr;
    if (earlier != nullptr && (earlier->end == WalkEnd::whole || scope_ == Scope::missing_by_build_id)) {
      unwound_.push_back(*earlier);
      continue;
    }
    std::vector<unwind::MappedFile> files;
    for (const uint32_t index : copied.modules) {
      const recording::Module& module = recording_.modules[index];
      if (paths[index].empty()) paths[index] = file_of({module.path, module.build_id});
      files.push_back({paths[index], module.build_id, module.bias, {module.start, module.end}});
    }
    const unwind::UnwoundStack stack = unwinder.unwind(copied.start, copied.bytes, files);
    HOTSEAM_XLOG(debug, "unwind",
                 "libunwind found " + std::to_string(stack.frames.size()) + " frames in a copied stack " +
                     std::string(root_marker(stack.end)));
    recording::UnwoundFrames& frames = unwound_.emplace_back(recording::UnwoundFrames{stack.end});
    for (const unwind::UnwoundFrame& frame : stack.frames) {
      frames.innermost_first.emplace_back(copied.modules[frame.file], frame.pc.instruction() - files[frame.file].bias);
    }
    if (earlier != nullptr && stack.end != WalkEnd::whole) frames = *earlier;
  }
}

void Finisher::symbolize(const std::function<bool(const recording::Sample&)>& is_wanted) {
  std::map<std::pair<std::string_view, std::string_view>, std::vector<NativeAddress>> by_binary;
  for (const recording::Sample& sample : recording_.samples) {
    if (!is_wanted(sample)) continue;
    for (uint32_t node = sample.stack; node != 0 && !visited_nodes_[node]; node = recording_.stacks.parent(node)) {
      visited_nodes_[node] = true;
      const recording::Site& site = recording_.sites[recording_.stacks.key(node)];
      if (site.kind != recording::Site::Kind::native || !looked_up_.insert({site.module, site.address}).second)
        continue;
      const recording::Module& module = recording_.modules[site.module];
      by_binary[{module.path, module.build_id}].emplace_back(site.module, site.address);
    }
  }
  for (const auto& [id, addresses] : by_binary) look_up({std::string(id.first), std::string(id.second)}, addresses);

  recording_.degradations.resize(agent_degradations_);
  for (recording::Degradation& degradation : degradations()) recording_.degradations.push_back(std::move(degradation));
}

const Finisher::Chain& Finisher::earlier_chain(const NativeAddress& address) const {
  static const Chain kNone;
  if (!earlier_) return kNone;
  const auto found = earlier_->symbols.find(address);
  return found != earlier_->symbols.end() ? found->second : kNone;
}

void Finisher::open(const symbols::BinaryId& id, Binary& binary, bool was_named) {
  using Use = symbols::Settings::BinaryUse;
  symbols::Settings settings = settings_;
  settings.binary_use = was_named ? Use::kOptional : Use::kNeeded;
  if (scope_ == Scope::missing_by_build_id) settings.binary_use = Use::kNever;
  binary.file = settings.binary_use != Use::kNever ? file_of(id) : "";
  // A digest that the file does not match stays, so that the symbolizer refuses the file.
  const bool matches_digest = is_digest(id.build_id) && unwind::ElfImage::open(binary.file, id.build_id);
  binary.symbolizer = std::make_unique<symbols::Symbolizer>(
      symbols::BinaryId{binary.file.empty() ? id.path : binary.file, matches_digest ? "" : id.build_id, matches_digest},
      settings);
}

std::vector<Finisher::Chain> Finisher::find(const symbols::BinaryId& id, Binary& binary,
                                            std::span<const uint64_t> addresses) {
  symbols::Symbolized found =
      binary.symbolizer ? binary.symbolizer->look_up(addresses) : look_up_in_kernel(id.build_id, addresses);
  for (const symbols::TimedStep& step : found.steps) steps_.push_back({"  " + step.name, step.nanoseconds});
  binary.problems.insert(found.problems.begin(), found.problems.end());
  binary.has_lines |= found.has_dwarf;

  std::vector<Chain> chains(addresses.size());
  for (size_t i = 0; i < addresses.size(); ++i) {
    for (symbols::Frame& frame : found.frames[i]) {
      chains[i].push_back({std::move(frame.function), std::move(frame.file), frame.line});
    }
  }
  if (const auto image = binary.file.empty() ? nullptr : unwind::ElfImage::open(binary.file, id.build_id)) {
    group_unnamed(*image, *binary.symbolizer, addresses, chains);
  }
  return chains;
}

void Finisher::look_up(const symbols::BinaryId& id, const std::vector<NativeAddress>& addresses) {
  std::vector<uint64_t> file_addresses;
  Known known_earlier = Known::nothing;
  for (const NativeAddress& address : addresses) {
    file_addresses.push_back(address.second);
    known_earlier = std::max(known_earlier, known_by(earlier_chain(address)));
  }

  Progress::step("looking up symbols in " + std::string(base_name(id.path)));
  Binary& binary = binaries_[{id.path, id.build_id}];
  std::vector<Chain> chains(addresses.size());
  if (scope_ == Scope::everything || known_earlier != Known::line) {
    const auto first_step = static_cast<ptrdiff_t>(steps_.size());
    timed(steps_,
          std::string(base_name(id.path)) + ", " + std::to_string(addresses.size()) +
              (addresses.size() == 1 ? " address" : " addresses"),
          [&] {
            if (id.path != kKernelModule && !binary.symbolizer) open(id, binary, known_earlier != Known::nothing);
            chains = find(id, binary, file_addresses);
          });
    // The total is reported before the counts for each library.
    std::rotate(steps_.begin() + first_step, steps_.end() - 1, steps_.end());
  }

  for (size_t i = 0; i < addresses.size(); ++i) {
    Chain& chain = chains[i];
    if (const Chain& earlier = earlier_chain(addresses[i]); known_by(earlier) > known_by(chain)) chain = earlier;
    binary.unnamed += known_by(chain) < Known::name ? 1 : 0;
    binary.has_lines |= known_by(chain) == Known::line;
    if (!chain.empty()) recording_.symbols[addresses[i]] = std::move(chain);
  }
}

std::vector<recording::Degradation> Finisher::degradations() const {
  std::vector<recording::Degradation> all;
  for (const std::string& problem : settings_.store->problems()) all.push_back({"symbol-error", {problem}});
  for (const auto& [id, binary] : binaries_) {
    const auto& [path, build_id] = id;
    for (const std::string& problem : binary.problems) all.push_back({"symbol-error", {problem}});
    const bool is_bare_libjvm = base_name(path) == "libjvm.so" && !binary.has_lines;
    if (is_bare_libjvm) all.push_back({"no-jvm-dwarf", {debug_package_of_libjvm(path)}});
    // The kernel strips its vDSO and lists not all the code that it generates, and there is nothing to install.
    if (binary.unnamed == 0 || path == "[vdso]" || build_id == kKernelFunctionMark) continue;
    if (path == kKernelModule) {
      all.push_back({"no-kernel-symbol", {}, binary.unnamed});
      continue;
    }
    const bool is_explained = binary.has_lines || is_bare_libjvm;
    using Code = recording::DegradationCode;
    all.push_back(
        {is_explained ? Code("no-symbol") : Code("no-debug-symbols"), {quote(base_name(path))}, binary.unnamed});
  }
  return all;
}

void Finisher::name_targets_of_generated_code() {
  std::map<uint32_t, std::set<NativeAddress>> by_module;
  for (const MachineCode& code : recording_.code) {
    for (const MachineCode::Target& target : code.targets) {
      const std::optional<NativeAddress> address = native_address_of(recording_, target.native_address);
      if (address && target.name.empty() && looked_up_.insert(*address).second)
        by_module[address->first].insert(*address);
    }
  }
  for (const auto& [index, addresses] : by_module) {
    const recording::Module& module = recording_.modules[index];
    // These are no frames, so one that has no name is no loss.
    uint64_t& unnamed = binaries_[{module.path, module.build_id}].unnamed;
    const uint64_t before = unnamed;
    look_up({module.path, module.build_id}, {addresses.begin(), addresses.end()});
    unnamed = before;
  }
  recording::name_native_targets(recording_);
}

// An earlier finish keeps its code, where the binary is not to be had now.
std::vector<MachineCode> Finisher::native_code() {
  Progress::step("reading machine code");
  std::vector<MachineCode> all = read_native_code(recording_, [&](uint32_t index) {
    const symbols::BinaryId id{recording_.modules[index].path, recording_.modules[index].build_id};
    Binary& binary = binaries_[{id.path, id.build_id}];
    return OpenBinary{binary.file.empty() ? nullptr : unwind::ElfImage::open(binary.file, id.build_id),
                      [this, id, &binary](std::span<const uint64_t> addresses) { return find(id, binary, addresses); }};
  });
  std::set<uint64_t> keys;
  for (const MachineCode& code : all) keys.insert(code.key);
  if (earlier_) {
    std::ranges::copy_if(earlier_->native_code, std::back_inserter(all),
                         [&](const MachineCode& code) { return !keys.contains(code.key); });
  }
  return all;
}

std::string Finisher::finish() {
  symbolize([](const recording::Sample&) { return true; });
  std::vector<MachineCode> code;
  if (recording_.run.keeps_code) {
    name_targets_of_generated_code();
    code = native_code();
    recording_.code.insert(recording_.code.end(), code.begin(), code.end());
  }
  for (const auto& [id, binary] : binaries_) {
    if (binary.symbolizer) binary.symbolizer->keep_symbols();
  }
  return recording::encode_finish({unwound_, recording_.symbols, degradations(), std::move(code)},
                                  recording_.format_version);
}

}  // namespace hotseam::cli
