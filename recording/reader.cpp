#include "recording/reader.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <unordered_map>

#include "base/checksum.hpp"
#include "base/index_table.hpp"
#include "recording/format.hpp"
#include "recording/packing.hpp"
#include "recording/stack_tree.hpp"
#include "recording/stack_words.hpp"

namespace hotseam::recording {
namespace {

// From the writer's numbers to indexes in one of the recording's tables.
class Numbering {
 public:
  void define_next(IntReader& in, size_t index) {
    define(in, last_ += static_cast<uint64_t>(in.get_signed()) + 1, index);
  }

  void define(IntReader& in, uint64_t id, size_t index) {
    if (indexes_.put(id, index) != index) in.fail();
  }

  std::optional<uint32_t> find(uint64_t id) const {
    const uint32_t index = indexes_.find(id);
    return index == IndexTable::kNone ? std::nullopt : std::optional(index);
  }

  uint32_t index_of(IntReader& in, uint64_t id) const {
    const std::optional<uint32_t> index = find(id);
    if (!index) in.fail();
    return index.value_or(0);
  }

 private:
  uint64_t last_ = 0;
  IndexTable indexes_;
};

class Parser {
 public:
  Parser(RecordingFile& file, TextBudget& budget)
      : file_(file), out_(file.recording), budget_(budget), tree_(out_.stacks) {}

  bool parse_chunk(std::string_view payload) {
    in_ = IntReader(payload);
    while (in_.ok()) {
      const auto type = static_cast<RecordType>(at_most(UINT8_MAX));
      if (type == RecordType::end_of_chunk) return in_.ok();
      if ((type == RecordType::header) != (out_.interval_ns == 0)) return false;
      if (file_.finish && type != RecordType::finish && type != RecordType::packing) return false;
      parse_record(type);
    }
    return false;
  }

 private:
  struct StackEntry {
    uint64_t site_id;
    uint32_t node;
  };
  struct KnownThread {
    uint32_t first_name;  // these two are entries in the recording's table of threads
    uint32_t present_name;
    std::optional<uint32_t> last_wall_sample;
  };
  static constexpr size_t kRegistersInVersion2 = 17;

  void parse_record(RecordType type) {
    switch (type) {
      case RecordType::sample:
        return sample();
      case RecordType::header:
        return header();
      case RecordType::property:
        return property();
      case RecordType::progress:
        return progress();
      case RecordType::module:
        return module();
      case RecordType::method:
        return method();
      case RecordType::native_site:
      case RecordType::java_site:
      case RecordType::stub_site:
        return site(type);
      case RecordType::thread:
        return thread();
      case RecordType::renamed:
        return renamed();
      case RecordType::label_set:
        return label_set();
      case RecordType::lengthened:
        return lengthened();
      case RecordType::copied_stack:
        return copied_stack();
      case RecordType::crash:
        return crash();
      case RecordType::deopt:
        return deopt();
      case RecordType::measured:
        return measured();
      case RecordType::freed:
        return freed(key());
      case RecordType::survived:
        return survived(key());
      case RecordType::virtual_thread:
        return virtual_thread();
      case RecordType::compiling:
        return compiling();
      case RecordType::gc_pause:
        return gc_pause();
      case RecordType::degradation:
        return degradation();
      case RecordType::text:
        return texts_.read_next(in_, is_packed_);
      case RecordType::packing:
        is_packed_ = true;
        return;
      case RecordType::finish:
        file_.finish = decode_finish(in_, out_, is_packed_, budget_);
        return;
      default:
        return in_.fail();
    }
  }

  bool is_version_2() const { return file_.version == 2; }

  uint64_t at_most(uint64_t largest) {
    const uint64_t value = in_.get();
    if (value > largest) in_.fail();
    return in_.ok() ? value : 0;
  }
  uint32_t u32() { return static_cast<uint32_t>(at_most(UINT32_MAX)); }
  std::string bytes() { return std::string(in_.get_bytes()); }

  std::string text(uint64_t number) { return texts_.text(in_, number, budget_); }
  std::string recent_text() { return text(texts_.count() - in_.get()); }

  void header() {
    out_.start_unix_ns = in_.get_signed();
    out_.pid = u32();
    out_.interval_ns = in_.get();
    if (out_.interval_ns == 0) in_.fail();
    if (!is_version_2()) out_.processor = bytes();
  }

  void property() {
    const std::string name = bytes();
    out_.properties[name] = bytes();
  }

  void progress() {
    out_.duration_ns = in_.get();
    out_.process_cpu_ns = in_.get();
    out_.ended = at_most(1) != 0;
  }

  void degradation() {
    const std::string message = text(in_.get());
    const auto [place, is_new] = degradation_places_.try_emplace(message, out_.degradations.size());
    if (is_new) out_.degradations.push_back({message});
    out_.degradations[place->second].count = in_.get();
  }

  void module() {
    modules_.define_next(in_, out_.modules.size());
    Module& module = out_.modules.emplace_back(Module{bytes(), bytes(), in_.get()});
    module.start = module.bias + in_.get();
    module.end = module.start + in_.get();
  }

  void method() {
    methods_.define_next(in_, out_.methods.size());
    out_.methods.push_back({recent_text(), recent_text(), recent_text(), recent_text()});
  }

  void site(RecordType type) {
    sites_.define_next(in_, out_.sites.size());
    Site& site = out_.sites.emplace_back();
    if (type == RecordType::native_site) {
      site.module = modules_.index_of(in_, in_.get());
      site.address = in_.get();
    } else if (type == RecordType::stub_site) {
      site.kind = Site::Kind::stub;
      site.name = text(in_.get());
    } else {
      site.kind = Site::Kind::java;
      const uint64_t compilation = at_most(static_cast<uint64_t>(Tier::native_method) << 1 | 1);
      site.tier = static_cast<Tier>(compilation >> 1);
      site.osr = (compilation & 1) != 0;
      site.frames.resize(in_.get_count() + 1);
      for (JavaFrame& frame : site.frames) {
        frame = {methods_.index_of(in_, in_.get()), static_cast<int32_t>(u32() - 1), u32()};
      }
    }
  }

  void thread() {
    const uint64_t id = in_.get();
    if (!threads_.find(id)) {
      threads_.define(in_, id, known_threads_.size());
      const auto entry = static_cast<uint32_t>(out_.threads.size());
      known_threads_.push_back({entry, entry});
      out_.threads.emplace_back();
    }
    out_.threads[known_threads_[threads_.index_of(in_, id)].first_name] = {u32(), bytes()};
  }

  void renamed() {
    const uint32_t thread = threads_.index_of(in_, in_.get());
    std::string name = text(in_.get());
    if (!in_.ok()) return;
    KnownThread& known = known_threads_[thread];
    known.present_name = known.first_name;
    if (name == out_.threads[known.first_name].name) return;
    const auto [entry, is_new] = later_names_.try_emplace({thread, name}, out_.threads.size());
    if (is_new) out_.threads.push_back({out_.threads[known.first_name].tid, std::move(name)});
    known.present_name = entry->second;
  }

  void label_set() {
    LabelSet& labels = out_.label_sets.emplace_back();
    for (size_t left = in_.get_count(); left > 0 && in_.ok(); --left) {
      std::string key = text(in_.get());
      labels.emplace_back(std::move(key), text(in_.get()));
    }
  }

  void sample() {
    ticks_ += in_.get_signed();
    const uint64_t thread = in_.get();
    last_sampled_ = threads_.index_of(in_, thread);
    if (!in_.ok()) return;
    Sample sample{.time_ns = ticks_ * kTickNs,
                  .thread = known_threads_[last_sampled_].present_name,
                  .count = static_cast<uint32_t>(at_most(UINT32_MAX - 1) + 1),
                  .end = static_cast<WalkEnd>(at_most(static_cast<uint64_t>(kLastWalkEnd)))};
    if (!is_version_2()) {
      sample.duration_ns = in_.get();
      sample.labels = static_cast<uint32_t>(at_most(out_.label_sets.size() - 1));
    }

    std::vector<StackEntry>& stack = last_stacks_[thread % kStackSlots];
    stack.resize(stack.size() - at_most(stack.size()));
    for (size_t left = in_.get_count(); left > 0 && in_.ok(); --left) {
      const StackEntry caller = stack.empty() ? StackEntry{} : stack.back();
      const int64_t step = in_.get_signed();
      const uint64_t id = caller.site_id + (is_packed_ ? steps_.unpack(caller.site_id, step) : step) - 1;
      stack.push_back({id, tree_.child(caller.node, sites_.index_of(in_, id))});
    }
    sample.stack = stack.empty() ? 0 : stack.back().node;
    out_.samples.push_back(sample);
  }

  void copied_stack() {
    if (out_.samples.empty()) return in_.fail();
    const auto sample = static_cast<uint32_t>(out_.samples.size() - 1);
    if (!out_.copied_stacks.empty() && out_.copied_stacks.back().sample == sample) return in_.fail();
    CopiedStack& copied = out_.copied_stacks.emplace_back(CopiedStack{sample, u32()});
    registers(copied.start);
    copied.start.pc_is_return_address = at_most(1) != 0;
    copied.start.copied_from = in_.get();
    copied.start.java_code_start = in_.get();
    copied.start.java_code_end = in_.get();
    copied.modules.resize(in_.get_count());
    for (uint32_t& module : copied.modules) module = modules_.index_of(in_, in_.get());
    copied.bytes = is_version_2() ? bytes() : get_stack_words(in_, copied.start.copied_from);
  }

  void registers(StackSnapshot& start) {
    const uint64_t known = in_.get();
    uint64_t stored = is_version_2() ? (uint64_t{1} << kRegistersInVersion2) - 1 : known;
    for (size_t number = 0; stored != 0; ++number, stored >>= 1) {
      const uint64_t value = (stored & 1) != 0 ? in_.get() : 0;
      if (number < start.registers.size()) start.registers[number] = value;
    }
    // Another processor's mean nothing to our unwinder.
    start.known_registers = out_.processor == kProcessor ? static_cast<uint32_t>(known) : 0;
  }

  void crash() {
    if (out_.samples.empty() || out_.crash) return in_.fail();
    out_.samples.back().count = 0;
    out_.crash = {static_cast<uint32_t>(out_.samples.size() - 1),
                  static_cast<int32_t>(in_.get_signed()),
                  static_cast<int32_t>(in_.get_signed()),
                  in_.get(),
                  in_.get(),
                  at_most(1) != 0};
  }

  uint32_t java_site() {
    const uint32_t site = sites_.index_of(in_, in_.get());
    if (in_.ok() && out_.sites[site].kind != Site::Kind::java) in_.fail();
    return site;
  }

  uint32_t word() { return word(in_.get()); }
  uint32_t word_or_none() {
    const uint64_t number = in_.get();
    return number == 0 ? kNoWord : word(number);
  }
  uint32_t word(uint64_t number) {
    if (const uint32_t known = word_of_text_.find(number); known != IndexTable::kNone) return known;
    const auto [place, is_new] = word_places_.try_emplace(text(number), out_.words.size());
    if (is_new) out_.words.push_back(place->first);
    return word_of_text_.put(number, place->second);
  }

  // A sample is of CPU time unless the record after it says otherwise.
  bool retype_last_sample(Event event) {
    const bool is_plain =
        !out_.samples.empty() && out_.samples.back().event == Event::cpu && out_.samples.back().count != 0;
    if (is_plain) out_.samples.back().event = event;
    if (!is_plain) in_.fail();
    return is_plain;
  }

  void deopt() {
    if (!retype_last_sample(Event::deopt)) return;
    out_.deopts.push_back({static_cast<uint32_t>(out_.samples.size() - 1),
                           static_cast<DeoptKind>(at_most(static_cast<uint64_t>(DeoptKind::routine))), java_site(),
                           u32(), word(), word()});
  }

  uint64_t key() { return last_key_ += in_.get_signed(); }

  void measured() {
    const auto event = static_cast<Event>(at_most(static_cast<uint64_t>(kLastEvent)));
    if (event < Event::wall) return in_.fail();
    if (!retype_last_sample(event)) return;
    Sample& sample = out_.samples.back();
    sample.amount = in_.get();
    sample.label = word_or_none();
    if (event == Event::wall) known_threads_[last_sampled_].last_wall_sample = out_.samples.size() - 1;
    const uint64_t allocation = key();
    if (allocation == 0) return;
    // Memory that is handed out again has been freed, even if nobody saw it.
    freed(allocation);
    sample.life = (allocation & kKeyOnTrial) == 0 ? Sample::Life::live : Sample::Life::unexamined;
    live_samples_[allocation] = out_.samples.size() - 1;
  }

  void lengthened() {
    const uint32_t count = u32();
    uint64_t id = 0;
    for (size_t left = in_.get_count(); left > 0; --left) {
      const uint32_t thread = threads_.index_of(in_, id += static_cast<uint64_t>(in_.get_signed()) + 1);
      const std::optional<uint32_t> index = in_.ok() ? known_threads_[thread].last_wall_sample : std::nullopt;
      if (!index) return in_.fail();
      Sample& sample = out_.samples[*index];
      if (sample.count == 0 || count > UINT32_MAX - sample.count) return in_.fail();
      const uint64_t more_ns = sample.amount / sample.count * count;
      sample.count += count;
      sample.amount += more_ns;
      sample.duration_ns += more_ns;
      sample.time_ns += more_ns;
    }
  }

  void freed(uint64_t allocation) {
    if (const auto live = live_samples_.extract(allocation)) out_.samples[live.mapped()].life = Sample::Life::freed;
  }

  void survived(uint64_t allocation) {
    const auto known = live_samples_.find(allocation);
    if (known != live_samples_.end()) out_.samples[known->second].life = Sample::Life::live;
  }

  void virtual_thread() {
    if (out_.samples.empty()) return in_.fail();
    out_.samples.back().virtual_thread = in_.get();
    out_.samples.back().virtual_thread_name = word_or_none();
  }

  void compiling() {
    if (out_.samples.empty()) return in_.fail();
    out_.samples.back().compiling = java_site();
  }

  void gc_pause() {
    const uint64_t start_ns = last_pause_ns_ += at_most(UINT64_MAX - last_pause_ns_);
    GcPause pause{start_ns, at_most(UINT64_MAX - start_ns)};
    if (!is_version_2()) {
      pause.reaching_ns = at_most(pause.duration_ns);
      pause.collects = at_most(1) == 0;
    }
    // One that lasts across the end of a chunk is written in parts.
    GcPause* before = out_.gc_pauses.empty() ? nullptr : &out_.gc_pauses.back();
    if (is_version_2() || before == nullptr || before->start_ns + before->duration_ns != start_ns) {
      return out_.gc_pauses.push_back(pause);
    }
    before->duration_ns += pause.duration_ns;
    before->reaching_ns += pause.reaching_ns;
    before->collects |= pause.collects;
  }

  RecordingFile& file_;
  Recording& out_;
  TextBudget& budget_;
  StackTree tree_;
  IntReader in_{{}};
  Numbering modules_, methods_, sites_, threads_;
  std::vector<KnownThread> known_threads_;
  uint32_t last_sampled_ = 0;  // in `known_threads_`
  std::map<std::pair<uint32_t, std::string>, uint32_t> later_names_;
  bool is_packed_ = false;
  TextList texts_;
  StepGuesses steps_;
  std::unordered_map<std::string, size_t> degradation_places_;
  std::unordered_map<std::string, uint32_t> word_places_;
  IndexTable word_of_text_;
  std::unordered_map<uint64_t, size_t> live_samples_;
  uint64_t last_key_ = 0;
  uint64_t last_pause_ns_ = 0;
  uint64_t ticks_ = 0;
  std::array<std::vector<StackEntry>, kStackSlots> last_stacks_;
};

// Version 2 has no durations, but the amount of a wall sample is one, and so is that of a wait above the interval.
void work_out_durations(Recording& recording) {
  uint64_t lock_interval_ns = 0;
  if (const auto found = recording.properties.find("lock.interval"); found != recording.properties.end()) {
    std::from_chars(found->second.data(), found->second.data() + found->second.size(), lock_interval_ns);
  }
  for (Sample& sample : recording.samples) {
    if (sample.event == Event::wall || (sample.event == Event::lock && sample.amount > lock_interval_ns)) {
      sample.duration_ns = sample.amount;
    }
  }
}

// A frame can take one bit, and a site can hold any number of inlined frames.
bool has_plausible_stacks(const RecordingFile& file, size_t file_size) {
  const Recording& recording = file.recording;
  std::vector<uint64_t> site_frames;
  for (const Site& site : recording.sites) {
    site_frames.push_back(std::max<size_t>(site.frames.size(), 1));
    if (site.kind != Site::Kind::native || !file.finish) continue;
    const auto found = file.finish->symbols.find({site.module, site.address});
    if (found != file.finish->symbols.end()) site_frames.back() = found->second.size();
  }
  uint64_t frames = 0;
  for (size_t node = 1; node < recording.stacks.size(); ++node) frames += site_frames[recording.stacks[node].site];
  for (size_t i = 0; file.finish && i < file.finish->unwound.size(); ++i) {
    for (const NativeAddress& address : file.finish->unwound[i].innermost_first) {
      const auto found = file.finish->symbols.find(address);
      frames += found != file.finish->symbols.end() ? found->second.size() : 1;
    }
  }
  return frames <= (uint64_t{1} << 24) + uint64_t{32} * file_size;
}

Error too_large(const std::string& what) {
  return Error{"has " + what + " that would take far more memory than those of any recording of its size; " +
               "if the agent wrote it, please report this, with the file"};
}

Result<uint32_t> read_version(std::string_view bytes) {
  if (bytes.empty()) return Error{"is empty; the JVM may not have started"};
  if (bytes.starts_with("\x1f\x8b")) return Error{"is compressed; unpack it with gunzip first"};
  if (!bytes.starts_with(kMagic.substr(0, bytes.size()))) {
    if (bytes.substr(0, 12).find("HSR") == std::string_view::npos) {
      return Error{"is not a hotseam recording; give the .hsr file that the agent leaves beside its output"};
    }
    return Error{"was changed by a transfer as text; copy it again in binary mode"};
  }
  ByteReader in(bytes);
  in.bytes(kMagic.size());
  const auto version = in.fixed<uint32_t>();
  if (!in.ok() || (version >= kOldestFormatVersion && version <= kFormatVersion)) return version;
  if (version < kOldestFormatVersion) {
    return Error{"has format version " + std::to_string(version) + ", which no release wrote; record again"};
  }
  return Error{"has format version " + std::to_string(version) + ", and this hotseam reads up to version " +
               std::to_string(kFormatVersion) + "; use a newer hotseam"};
}

}  // namespace

Result<RecordingFile> read_recording(std::string_view bytes) {
  const Result<uint32_t> version = read_version(bytes);
  if (!version) return version.error();
  RecordingFile file{.version = *version};
  TextBudget budget(bytes.size());
  Parser parser(file, budget);
  for (size_t at = kFileHeaderSize; at < bytes.size(); at = file.whole_size) {
    ByteReader in(bytes.substr(at));
    const auto size = in.fixed<uint32_t>();
    const auto checksum = in.fixed<uint32_t>();
    const std::string_view payload = in.bytes(size);
    if (!in.ok() || checksum != crc32(payload, crc32(bytes.substr(at, sizeof size)))) break;
    if (!parser.parse_chunk(payload)) {
      if (budget.is_spent()) return too_large("names");
      return Error{"has a chunk at byte " + std::to_string(at) +
                   " that makes no sense though its checksum is right; please report this, with the file"};
    }
    file.whole_size = at + kChunkHeaderSize + size;
  }
  if (file.recording.interval_ns == 0) return Error{"is cut short or damaged in its first chunk; copy it again"};
  if (!has_plausible_stacks(file, bytes.size())) return too_large("stacks");
  if (file.version == 2) work_out_durations(file.recording);
  if (file.whole_size < bytes.size()) {
    file.recording.degradations.push_back({"the recording is cut short or damaged at byte " +
                                           std::to_string(file.whole_size) + " of " + std::to_string(bytes.size()) +
                                           "; what follows was left out"});
  }
  return file;
}

}  // namespace hotseam::recording
