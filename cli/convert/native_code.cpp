#include "cli/convert/native_code.hpp"

#include <algorithm>

#include "analysis/code/disassembler.hpp"
#include "analysis/jit/running.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "unwind/common/eh_frame.hpp"

namespace hotseam::cli {
namespace {

// Each instruction's line has to be looked up, so this bounds the time that finishing takes.
constexpr size_t kMostNativeFunctions = 100;
constexpr uint64_t kLargestFunction = 256 * 1024;

struct NativeFunction {
  uint32_t module = 0;
  unwind::AddressRange range;
  uint64_t samples = 0;
};

std::map<recording::NativeAddress, uint64_t> native_leaves(const recording::Recording& recording) {
  std::map<recording::NativeAddress, uint64_t> samples;
  const Event event = jit::running_event(recording.run);
  for (const recording::Sample& sample : recording.samples) {
    if (sample.event != event || sample.stack == StackTree::kRoot) continue;
    const recording::Site& site = recording.sites[recording.stacks.key(sample.stack)];
    if (site.kind == recording::Site::Kind::native) samples[{site.module, site.address}] += sample.count;
  }
  return samples;
}

void add_scopes_and_targets(MachineCode& code, const std::vector<code::Instruction>& instructions,
                            const OpenBinary& binary, const std::string& library) {
  std::vector<uint64_t> addresses;
  addresses.reserve(instructions.size());
  for (const code::Instruction& each : instructions) addresses.push_back(each.address);
  for (const code::Instruction& each : instructions) {
    if (each.target == 0 || each.target - code.start < code.bytes.size()) continue;
    code.targets.push_back({static_cast<uint32_t>(each.address - code.start), each.target});
    addresses.push_back(each.target);
  }
  const std::vector<std::vector<recording::SourceFrame>> chains = binary.look_up(addresses);
  const auto name_of = [&](const recording::SourceFrame& frame, uint64_t address) {
    return frame.function.empty() ? library + "+0x" + hex(address) : frame.function.str();
  };
  const auto outermost = [&](size_t i) { return chains[i].empty() ? recording::SourceFrame{} : chains[i].back(); };
  Interner<MachineCode::Function> functions;
  functions.intern({.name = name_of(outermost(0), code.start), .file = outermost(0).file.str()});
  Interner<MachineCode::Scope> scopes;
  for (size_t i = 0; i < instructions.size(); ++i) {
    uint32_t scope = 0;
    for (auto frame = chains[i].rbegin(); frame != chains[i].rend(); ++frame) {
      const uint32_t function = functions.intern({.name = name_of(*frame, code.start), .file = frame->file.str()});
      scope = scopes.intern({scope, function, -1, frame->line}) + 1;
    }
    if (!code.stretches.empty() && code.stretches.back().scope == scope) code.stretches.pop_back();
    code.stretches.push_back({static_cast<uint32_t>(instructions[i].end() - code.start), scope});
  }
  for (size_t i = instructions.size(); i < addresses.size(); ++i) {
    code.targets[i - instructions.size()].name = name_of(outermost(i), addresses[i]);
  }
  code.functions = std::move(functions).values();
  code.scopes = std::move(scopes).values();
}

}  // namespace

std::vector<MachineCode> read_native_code(const recording::Recording& recording,
                                          const std::function<OpenBinary(uint32_t module)>& open) {
  std::map<uint32_t, OpenBinary> binaries;
  std::vector<NativeFunction> hot;
  for (const auto& [place, samples] : native_leaves(recording)) {
    const auto [module, address] = place;
    if (!binaries.contains(module)) binaries[module] = open(module);
    if (hot.empty() || hot.back().module != module || !hot.back().range.contains(address)) {
      const unwind::ElfImage* image = binaries[module].image.get();
      const auto info =
          image != nullptr ? unwind::find_frame_info(*image, image->eh_frame_hdr(), address) : std::nullopt;
      if (!info || info->code.end - info->code.start > kLargestFunction) continue;
      hot.push_back({module, info->code});
    }
    hot.back().samples += samples;
  }
  std::ranges::stable_sort(hot, std::greater(), &NativeFunction::samples);
  hot.resize(std::min(hot.size(), kMostNativeFunctions));

  std::vector<MachineCode> all;
  for (const auto& [module, range, samples] : hot) {
    MachineCode code{MachineCode::Kind::native, key_of(recording.modules[module]), range.start};
    code.bytes.resize(range.end - range.start);
    if (!binaries[module].image->copy(range.start, code.bytes.data(), code.bytes.size())) continue;
    // Without capstone the bytes are still kept, for a machine that has it.
    const auto instructions = code::disassemble(recording.run.processor, code.bytes, code.start);
    add_scopes_and_targets(code, instructions ? *instructions : std::vector{code::Instruction{code.start}},
                           binaries[module], std::string(base_name(recording.modules[module].path)));
    all.push_back(std::move(code));
  }
  return all;
}

}  // namespace hotseam::cli
