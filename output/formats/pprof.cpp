// pprof's profile.proto. The fields of a message may come in any order, so each entry of a table is written when it is
// first needed.
#include <algorithm>
#include <map>
#include <protozero/pbf_writer.hpp>
#include <tuple>

#include "base/module_identity.hpp"
#include "base/perf_events.hpp"
#include "base/text.hpp"
#include "profile/events.hpp"
#include "output/formats/formats.hpp"
#include "output/formats/gzip_writer.hpp"
#include "output/formats/numbering.hpp"
#include "output/formats/physical_stack.hpp"
#include "profile/names.hpp"

namespace hotseam::output::formats {
namespace {

using recording::Recording;

// The fields of the message Profile.
enum class PprofField : uint8_t {
  sample_type = 1,
  sample = 2,
  mapping = 3,
  location = 4,
  function = 5,
  string_table = 6,
  time_nanos = 9,
  duration_nanos = 10,
  period_type = 11,
  period = 12,
  comment = 13,
};

// A message whose fields are these integers, numbered from 1.
std::string integer_message(std::initializer_list<uint64_t> values) {
  std::string message;
  protozero::pbf_writer writer(message);
  protozero::pbf_tag_type field = 0;
  for (const uint64_t value : values) {
    ++field;
    if (value != 0) writer.add_uint64(field, value);
  }
  return message;
}

// Go's names, where Go has such a profile. Pyroscope takes any type that is just "samples" for CPU time.
struct PprofTypes {
  std::string count;
  std::string amount;
  std::string_view unit = "count";
  std::string period = amount;
};

PprofTypes pprof_types(const Recording& recording, const ViewOptions& view) {
  const std::string memory = view.live ? "inuse" : "alloc";
  switch (view.event) {
    case Event::cpu:
      return {"samples", "cpu", "nanoseconds"};
    case Event::wall:
      return {"samples", "wall", "nanoseconds"};
    case Event::alloc:
      return {memory + "_samples", memory + "_space", "bytes", "space"};
    case Event::nativemem:
      return {"native_" + memory + "_samples", "native_" + memory + "_space", "bytes", "space"};
    case Event::lock:
      return {"lock_samples", "delay", "nanoseconds"};
    case Event::deopt:
      return {"deoptimizations", "", "count", "deoptimizations"};
    case Event::perf:
      break;
  }
  std::string name = recorded_name(recording, Event::perf);
  std::replace(name.begin(), name.end(), '-', '_');
  return {name + "_samples", name};
}

// Another tool's file has none, and the kernel's would tell an attacker where it lies in memory.
bool has_addresses(const recording::Module& module) {
  return module.end != 0 && module.path != kKernelModule;
}

class PprofWriter {
 public:
  PprofWriter(const Recording& recording, const Profile& profile, ViewOptions view)
      : recording_(recording),
        profile_(profile),
        view_(std::move(view)),
        stacks_(recording, profile),
        site_locations_(recording.sites.size()),
        frame_locations_(profile.frames.size()),
        frame_functions_(profile.frames.size()) {
    text("");
  }

  std::string write(const Overview& overview) && {
    add_types();
    add_samples();
    add_mappings();
    add_number(PprofField::time_nanos, recording_.start_unix_ns);
    add_number(PprofField::duration_nanos, recording_.duration_ns);
    add_number(PprofField::comment, text(overview.title));
    for (const Overview::Fact& fact : overview.facts)
      add_number(PprofField::comment, text(fact.name + ": " + fact.value));
    for (const std::string& caveat : overview.caveats) add_number(PprofField::comment, text("Caveat: " + caveat));
    return std::move(gzip_).finish();
  }

 private:
  // For the code that the JVM made, and for what is no code. pprof takes the first mapping for the program.
  static constexpr uint32_t kJavaMapping = 1;
  static uint64_t mapping_of(uint32_t module) { return uint64_t{module} + kJavaMapping + 1; }

  void add(PprofField field, const std::string& bytes) {
    scratch_.clear();
    protozero::pbf_writer(scratch_).add_bytes(static_cast<protozero::pbf_tag_type>(field), bytes);
    gzip_.append(scratch_);
  }

  void add_number(PprofField field, uint64_t value) {
    scratch_.clear();
    protozero::pbf_writer(scratch_).add_uint64(static_cast<protozero::pbf_tag_type>(field), value);
    gzip_.append(scratch_);
  }

  uint32_t text(const std::string& value) {
    const auto [number, is_new] = texts_.add(value);
    if (is_new) add(PprofField::string_table, value);
    return number - 1;
  }

  void add_types() {
    const PprofTypes types = pprof_types(recording_, view_);
    const uint32_t decimals = profile_.measure.decimals;
    const std::string unit(types.unit);
    has_amounts_ = !profile_.measure.unit.empty() && profile_.measure.units_per_count != 0;
    // Values are integers, and pprof prints the unit right after them.
    add(PprofField::sample_type,
        integer_message({text(types.count), text(decimals == 0 ? "count" : "e-" + std::to_string(decimals))}));
    if (has_amounts_) add(PprofField::sample_type, integer_message({text(types.amount), text(unit)}));
    add(PprofField::period_type, integer_message({text(types.period), text(unit)}));
    add_number(PprofField::period, totals_of(recording_, view_.event).value_or(EventTotals{}).interval);
  }

  void add_samples() {
    struct Key {
      uint64_t identity;
      uint32_t stack;
      uint32_t thread;
      uint32_t labels;
      const Sample* sample;
      auto tied() const { return std::tie(identity, stack, thread, labels); }
    };
    std::vector<Key> keys;
    const std::vector<bool> selected = selected_samples(profile_, view_);
    for (size_t i = 0; i < selected.size(); ++i) {
      const Sample& sample = profile_.samples[i];
      if (selected[i])
        keys.push_back(
            {stacks_.identity(sample), sample.stack, sample.thread, recording_.samples[sample.origin].labels, &sample});
    }
    std::sort(keys.begin(), keys.end(), [](const Key& a, const Key& b) { return a.tied() < b.tied(); });
    uint64_t count = 0;
    uint64_t amount = 0;
    for (size_t i = 0; i < keys.size(); ++i) {
      const Sample& sample = *keys[i].sample;
      count += profile_.measure.is_by_amount ? recording_.samples[sample.origin].count : sample.count;
      amount += sample.count * profile_.measure.units_per_count;
      if (i + 1 < keys.size() && keys[i + 1].tied() == keys[i].tied()) continue;
      add_sample(sample, {count, amount / counts_per_sample(profile_.measure.decimals)});
      count = amount = 0;
    }
  }

  void add_sample(const Sample& sample, const std::array<uint64_t, 2>& values) {
    constexpr protozero::pbf_tag_type kLocations = 1;
    constexpr protozero::pbf_tag_type kValues = 2;
    constexpr protozero::pbf_tag_type kLabel = 3;
    const Thread& thread = profile_.threads[sample.thread];
    std::vector<uint32_t> locations;
    for (const PhysicalFrame& physical : stacks_.of(sample)) locations.push_back(location(physical));
    if (view_.threads) locations.push_back(location({.frames = {&thread.frame, 1}}));

    std::string message;
    protozero::pbf_writer writer(message);
    writer.add_packed_uint64(kLocations, locations.begin(), locations.end());
    writer.add_packed_uint64(kValues, values.begin(), values.begin() + (has_amounts_ ? 2 : 1));
    const auto add_label = [&](std::string_view key, const std::string& value) {
      if (!value.empty()) writer.add_message(kLabel, integer_message({text(std::string(key)), text(value)}));
    };
    add_label("thread_name", thread.name);
    add_label("thread_id", thread.tid == 0 ? "" : std::to_string(thread.tid));
    add_label("virtual_thread_id", thread.virtual_id == 0 ? "" : std::to_string(thread.virtual_id));
    const recording::Sample& origin = recording_.samples[sample.origin];
    for (const auto& [key, value] : recording_.label_sets[origin.labels]) add_label(printable(key), printable(value));
    if (view_.live && origin.life == recording::Sample::Life::unexamined) add_label("examined", "not yet");
    // As a frame, a class or a state would take the function's flat time.
    if (stacks_.unlabelled(sample) != sample.stack) {
      std::string name = function_name(profile_.functions[profile_.top_frame(sample.stack).function], view_);
      if (name.starts_with('[') && name.ends_with(']')) name = name.substr(1, name.size() - 2);
      add_label(profile_.measure.label_name.empty() ? "label" : profile_.measure.label_name, name);
    }
    add(PprofField::sample, message);
  }

  uint32_t location(const PhysicalFrame& physical) {
    constexpr protozero::pbf_tag_type kLine = 4;
    const bool has_site = physical.site != recording::kNoSite;
    uint32_t& id = has_site ? site_locations_[physical.site] : frame_locations_[physical.frames.front()];
    if (id != 0) return id;
    id = ++last_location_;
    std::string message = integer_message({id, kJavaMapping});
    if (has_site && recording_.sites[physical.site].kind == recording::Site::Kind::native) {
      const recording::Site& site = recording_.sites[physical.site];
      const recording::Module& module = recording_.modules[site.module];
      message = integer_message({id, mapping_of(site.module), has_addresses(module) ? module.bias + site.address : 0});
      has_lines_[site.module] |= profile_.frames[physical.frames.back()].line != 0;
    }
    for (auto frame = physical.frames.rbegin(); frame != physical.frames.rend(); ++frame) {
      protozero::pbf_writer(message).add_message(kLine,
                                                 integer_message({function(*frame), profile_.frames[*frame].line}));
    }
    add(PprofField::location, message);
    return id;
  }

  uint32_t function(uint32_t frame_index) {
    uint32_t& id = frame_functions_[frame_index];
    if (id != 0) return id;
    Frame frame = profile_.frames[frame_index];
    frame.line = 0;  // pprof has its own switch for lines
    const Function& source = profile_.functions[frame.function];
    const std::string name = frame_label(profile_, frame, view_);
    const bool is_java = source.language == Function::Language::java;
    const std::string system_name =
        is_java ? source.class_name + "." + source.name + source.signature : source.signature;
    // pprof rewrites a name that is the same as its system name.
    const std::array<uint64_t, 3> texts{text(name), system_name == name ? 0 : text(system_name),
                                        text(source_path(profile_, frame))};
    const auto [number, is_new] = functions_.add(integer_message({texts[0], texts[1], texts[2]}));
    if (is_new) add(PprofField::function, integer_message({number, texts[0], texts[1], texts[2]}));
    return id = number;
  }

  // Every location has a function, which also keeps readers from symbolizing it again.
  void add_mappings() {
    add(PprofField::mapping, integer_message({kJavaMapping, 0, 0, 0, text("[java]"), 0, 1, 1, 1, 1}));
    for (const auto& [index, has_lines] : has_lines_) {
      const recording::Module& module = recording_.modules[index];
      const uint64_t lines = has_lines ? 1 : 0;
      const bool has_range = has_addresses(module);
      // The kernel has the boot's id there. The others' ranges begin with the file's first byte.
      const std::string build_id = module.path == kKernelModule ? "" : hex_of_bytes(linkers_build_id(module.build_id));
      add(PprofField::mapping,
          integer_message({mapping_of(index), has_range ? module.start : 0, has_range ? module.end : 0, 0,
                           text(printable(module.path)), text(build_id), 1, lines, lines, lines}));
    }
  }

  const Recording& recording_;
  const Profile& profile_;
  const ViewOptions view_;
  PhysicalStack stacks_;
  GzipWriter gzip_;
  std::string scratch_;
  Numbering texts_;
  Numbering functions_;
  std::vector<uint32_t> site_locations_;
  std::vector<uint32_t> frame_locations_;  // of frames with no site
  std::vector<uint32_t> frame_functions_;
  uint32_t last_location_ = 0;
  std::map<uint32_t, bool> has_lines_;  // by module, for those that are used
  bool has_amounts_ = false;
};

}  // namespace

std::string write_pprof(const Recording& recording, const Profile& profile, const ViewOptions& view,
                        const Overview& overview) {
  return PprofWriter(recording, profile, view).write(overview);
}

}  // namespace hotseam::output::formats
