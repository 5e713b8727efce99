#include "cli/finishing.hpp"

#include <algorithm>
#include <set>

#include "base/file.hpp"
#include "base/text.hpp"
#include "symbols/symbolizer.hpp"
#include "unwind/copied_stack.hpp"

namespace hotseam::cli {
namespace {

using recording::Finish;
using recording::NativeAddress;
using recording::Recording;

std::vector<recording::UnwoundFrames> unwind_copied_stacks(const Recording& recording) {
  unwind::CopiedStackUnwinder unwinder;
  std::vector<recording::UnwoundFrames> all;
  for (const recording::CopiedStack& copied : recording.copied_stacks) {
    std::vector<unwind::MappedFile> files;
    for (const uint32_t index : copied.modules) {
      const recording::Module& module = recording.modules[index];
      files.push_back({module.path, module.build_id, module.bias, {module.start, module.end}});
    }
    const unwind::UnwoundStack stack = unwinder.unwind(copied.start, copied.bytes, files);
    recording::UnwoundFrames& frames = all.emplace_back(recording::UnwoundFrames{stack.end});
    for (const unwind::UnwoundFrame& frame : stack.frames) {
      frames.innermost_first.emplace_back(copied.modules[frame.file], frame.pc.instruction() - files[frame.file].bias);
    }
  }
  return all;
}

// A binary that was loaded several times is several modules, and is opened once.
using Binary = std::pair<std::string, std::string>;

std::map<Binary, std::set<NativeAddress>> addresses_by_binary(const Recording& recording, const Finish& finish) {
  std::map<Binary, std::set<NativeAddress>> binaries;
  const auto add = [&](NativeAddress address) {
    const recording::Module& module = recording.modules[address.first];
    binaries[{module.path, module.build_id}].insert(address);
  };
  for (const recording::Site& site : recording.sites) {
    if (site.kind == recording::Site::Kind::native) add({site.module, site.address});
  }
  for (const recording::UnwoundFrames& stack : finish.unwound) {
    std::for_each(stack.innermost_first.begin(), stack.innermost_first.end(), add);
  }
  return binaries;
}

std::string how_to_get_lines_for_libjvm(const std::string& path) {
  constexpr std::string_view kDebianPrefix = "/usr/lib/jvm/java-";
  const std::string lead = "libjvm.so has no DWARF, so the JVM's frames lack lines and inlined functions; install ";
  const std::string version =
      path.substr(0, path.find('-', kDebianPrefix.size())).substr(std::min(kDebianPrefix.size(), path.size()));
  if (path.starts_with(std::string(kDebianPrefix) + version + "-openjdk-amd64/"))
    return lead + "openjdk-" + version + "-dbg";
  return lead +
         "this JDK's debug symbols (on Debian and Ubuntu openjdk-N-dbg, on Fedora java-N-openjdk-headless-debuginfo)";
}

void symbolize_binary(const Binary& binary, const std::set<NativeAddress>& addresses, const Finish* earlier,
                      Finish& finish) {
  std::vector<uint64_t> file_addresses;
  file_addresses.reserve(addresses.size());
  for (const NativeAddress& address : addresses) file_addresses.push_back(address.second);
  symbols::Symbolized found = symbols::symbolize({binary.first, binary.second}, file_addresses);

  bool has_lines = found.has_dwarf;
  uint64_t unnamed = 0;
  auto frames = found.frames.begin();
  for (const NativeAddress& address : addresses) {
    std::vector<recording::SourceFrame> chain;
    for (symbols::Frame& frame : *frames++)
      chain.push_back({std::move(frame.function), std::move(frame.file), frame.line});
    if (earlier != nullptr && (chain.empty() || !found.has_dwarf) && earlier->symbols.contains(address)) {
      chain = earlier->symbols.at(address);
    }
    unnamed += chain.empty() ? 1 : 0;
    has_lines |= !chain.empty() && chain.front().line != 0;
    if (!chain.empty()) finish.symbols[address] = std::move(chain);
  }

  for (std::string& problem : found.problems) finish.degradations.push_back({std::move(problem)});
  const bool is_bare_libjvm = base_name(binary.first) == "libjvm.so" && !has_lines;
  if (is_bare_libjvm) {
    finish.degradations.push_back({how_to_get_lines_for_libjvm(binary.first)});
  }
  // The kernel strips its vDSO, and there is nothing to install.
  if (unnamed != 0 && binary.first != "[vdso]") {
    const char* remedy = has_lines || is_bare_libjvm ? "" : "; install its debug symbols";
    finish.degradations.push_back(
        {"an address in " + quote(base_name(binary.first)) + " has no symbol and shows as an offset" + remedy,
         unnamed});
  }
}

}  // namespace

Finish finish_recording(const Recording& recording, const Finish* earlier) {
  Finish finish{.unwound = unwind_copied_stacks(recording)};
  for (size_t i = 0; earlier != nullptr && i < finish.unwound.size(); ++i) {
    if (finish.unwound[i].end != WalkEnd::whole) finish.unwound[i] = earlier->unwound[i];
  }
  for (const auto& [binary, addresses] : addresses_by_binary(recording, finish)) {
    symbolize_binary(binary, addresses, earlier, finish);
  }
  return finish;
}

}  // namespace hotseam::cli
