#include "recording/finish.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "recording/code_codec.hpp"
#include "recording/format.hpp"
#include "recording/packing.hpp"

namespace hotseam::recording {
namespace {

// A text is written at its first use, after a 0. Later uses give its number, from 1.
class TextWriter {
 public:
  explicit TextWriter(IntWriter& out) : out_(out) {}

  void put(std::string_view text) {
    const auto [entry, is_new] = numbers_.try_emplace(text, numbers_.size() + 1);
    out_.put(is_new ? 0 : entry->second);
    if (is_new) packer_.put(out_, text);
  }

 private:
  IntWriter& out_;
  TextPacker packer_;
  std::unordered_map<std::string_view, uint64_t> numbers_;
};

class TextReader {
 public:
  TextReader(IntReader& in, TextBudget& budget) : in_(in), budget_(budget) {}

  SharedText get() {
    const uint64_t number = in_.get();
    if (number == 0) {
      texts_.read_next(in_);
      return shared_.emplace_back(texts_.text(in_, texts_.count(), budget_));
    }
    // Each use counts, since an output may spell each out.
    if (number > shared_.size() || !budget_.spend(shared_[number - 1].str().size())) in_.fail();
    return in_.ok() ? shared_[number - 1] : SharedText();
  }

 private:
  IntReader& in_;
  TextBudget& budget_;
  TextList texts_;
  std::vector<SharedText> shared_;
};

void put_address(IntWriter& out, NativeAddress address, NativeAddress previous) {
  out.put_signed(int64_t{address.first} - previous.first);
  out.put_signed(static_cast<int64_t>(address.second - previous.second));
}

NativeAddress get_address(IntReader& in, NativeAddress previous, const Recording& recording) {
  const uint64_t module = previous.first + static_cast<uint64_t>(in.get_signed());
  if (module >= recording.modules.size()) in.fail();
  return {module, previous.second + in.get_signed()};
}

struct NativeSite {
  uint32_t module = 0;
  uint64_t address = 0;
  uint32_t site = 0;

  static constexpr std::tuple kMembers{&NativeSite::module, &NativeSite::address, &NativeSite::site};
};

void splice_unwound_frames(const std::vector<UnwoundFrames>& unwound, Recording& recording) {
  StackTree& tree = recording.stacks;
  std::map<NativeAddress, uint32_t> new_sites;
  for (size_t i = 0; i < unwound.size(); ++i) {
    const CopiedStack& copied = recording.copied_stacks[i];
    Sample sample = recording.samples[copied.sample];
    std::vector<uint32_t> path;
    for (uint32_t node = sample.stack; node != 0; node = recording.stacks.parent(node)) path.push_back(node);

    const size_t inner = path.size() - std::min<size_t>(copied.outer_sites, path.size());
    uint32_t node = inner < path.size() ? path[inner] : 0;
    for (auto at = unwound[i].innermost_first.rbegin(); at != unwound[i].innermost_first.rend(); ++at) {
      const auto [site, is_new] = new_sites.try_emplace(*at, recording.sites.size());
      if (is_new) recording.sites.push_back({.module = at->first, .address = at->second});
      node = tree.child(node, site->second);
    }
    for (size_t depth = inner; depth-- > 0;) node = tree.child(node, recording.stacks.key(path[depth]));
    sample.stack = node;
    if (sample.end == WalkEnd::whole) sample.end = unwound[i].end;
    recording.samples.set(copied.sample, sample);
  }
}

}  // namespace

std::optional<NativeAddress> native_address_of(const Recording& recording, uint64_t run_time_address) {
  for (uint32_t index = 0; run_time_address != 0 && index < recording.modules.size(); ++index) {
    const Module& module = recording.modules[index];
    if (run_time_address >= module.start && run_time_address < module.end) {
      return NativeAddress{index, run_time_address - module.bias};
    }
  }
  return std::nullopt;
}

void for_each_native_site(const SiteTable& sites, const std::map<NativeAddress, std::vector<SourceFrame>>& symbols,
                          const std::function<void(uint32_t, const std::vector<SourceFrame>*)>& visit) {
  PackedTable<NativeSite> in_order;
  for (uint32_t site = 0; site < sites.size(); ++site) {
    if (sites[site].kind == Site::Kind::native) in_order.push_back({sites[site].module, sites[site].address, site});
  }
  in_order.sort_by([](const NativeSite& each) { return each.address; });
  in_order.sort_by([](const NativeSite& each) { return each.module; });
  auto next = symbols.begin();
  for (const NativeSite& each : in_order) {
    const NativeAddress address{each.module, each.address};
    while (next != symbols.end() && next->first < address) ++next;
    visit(each.site, next != symbols.end() && next->first == address ? &next->second : nullptr);
  }
}

void name_native_targets(Recording& recording) {
  for (MachineCode& code : recording.code) {
    for (MachineCode::Target& target : code.targets) {
      const std::optional<NativeAddress> address = native_address_of(recording, target.native_address);
      const auto symbol = address ? recording.symbols.find(*address) : recording.symbols.end();
      if (target.name.empty() && symbol != recording.symbols.end()) target.name = symbol->second.back().function.str();
    }
  }
}

std::string encode_finish(const Finish& finish, uint32_t format_version) {
  IntWriter out;
  TextWriter texts(out);
  out.put(static_cast<uint64_t>(RecordType::finish));
  out.put(finish.unwound.size());
  NativeAddress previous;
  for (const UnwoundFrames& stack : finish.unwound) {
    out.put(static_cast<uint64_t>(stack.end));
    out.put(stack.innermost_first.size());
    for (const NativeAddress& address : stack.innermost_first)
      put_address(out, address, std::exchange(previous, address));
  }
  out.put(finish.symbols.size());
  for (const auto& [address, frames] : finish.symbols) {
    put_address(out, address, std::exchange(previous, address));
    out.put(frames.size() - 1);
    for (const SourceFrame& frame : frames) {
      texts.put(frame.function);
      texts.put(frame.file);
      out.put(frame.function.empty() ? frame.start : frame.line);
    }
  }
  out.put(finish.degradations.size());
  for (const Degradation& degradation : finish.degradations) {
    if (format_version == 2) {
      out.put_bytes(sentence_of(degradation));
      out.put(degradation.count);
    } else {
      put_degradation(out, degradation);
    }
  }
  if (format_version != 2) {
    out.put(finish.native_code.size());
    for (const MachineCode& code : finish.native_code) put_code(out, code, [&](auto text) { texts.put(text); });
  }
  out.put(static_cast<uint64_t>(RecordType::end_of_chunk));
  return frame_chunk(out.take());
}

Finish decode_finish(IntReader& in, const Recording& recording, TextBudget& budget) {
  Finish finish;
  TextReader texts(in, budget);
  if (in.get() != recording.copied_stacks.size()) in.fail();
  finish.unwound.resize(recording.copied_stacks.size());
  NativeAddress address;
  for (UnwoundFrames& stack : finish.unwound) {
    const uint64_t end = in.get();
    if (end > static_cast<uint64_t>(kLastWalkEnd)) in.fail();
    stack.end = static_cast<WalkEnd>(end);
    stack.innermost_first.resize(in.get_count());
    for (NativeAddress& frame : stack.innermost_first) frame = address = get_address(in, address, recording);
  }
  for (size_t left = in.get_count(); left > 0 && in.ok(); --left) {
    address = get_address(in, address, recording);
    std::vector<SourceFrame>& frames = finish.symbols.try_emplace(finish.symbols.end(), address)->second;
    for (size_t depth = in.get_count() + 1; depth > 0 && in.ok(); --depth) {
      SourceFrame& frame = frames.emplace_back(SourceFrame{texts.get(), texts.get()});
      if (frame.function.empty()) {
        frame.start = in.get();
      } else {
        frame.line = static_cast<uint32_t>(in.get());
      }
    }
  }
  for (size_t left = in.get_count(); left > 0 && in.ok(); --left) {
    finish.degradations.push_back(recording.format_version == 2
                                      ? Degradation{"worded", {std::string(in.get_bytes())}, in.get()}
                                      : get_degradation(in));
  }
  for (size_t left = recording.format_version == 2 ? 0 : in.get_count(); left > 0 && in.ok(); --left) {
    finish.native_code.push_back(get_code(in, [&] { return texts.get().str(); }));
  }
  return finish;
}

void apply_finish(Finish finish, Recording& recording) {
  splice_unwound_frames(finish.unwound, recording);
  recording.copied_stacks.clear();
  recording.symbols = std::move(finish.symbols);
  recording.degradations.insert(recording.degradations.end(), finish.degradations.begin(), finish.degradations.end());
  name_native_targets(recording);
  std::ranges::move(finish.native_code, std::back_inserter(recording.code));
  recording.finished = true;
}

}  // namespace hotseam::recording
