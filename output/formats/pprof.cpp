// pprof's profile.proto. The fields of a message may come in any order, so each entry of a table is written when it is
// first needed.
#include <algorithm>
#include <map>
#include <protozero/pbf_writer.hpp>
#include <tuple>

#include <cstring>
#include "base/interner.hpp"
#include "base/module_identity.hpp"
#include "base/perf_events.hpp"
#include "base/text.hpp"
#include "output/formats/gzip_writer.hpp"
#include "output/writer.hpp"
#include "profile/names.hpp"
#include "recording/event_totals.hpp"
#include "recording/label_values.hpp"

namespace hotseam::output {
namespace {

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

struct PprofTypes {
  std::string count;
  std::string amount;
  std::string period = amount;
};

PprofTypes pprof_types(const RunInfo& run, const ViewOptions& options) {
  const EventKind::PprofTypes& listed = kind_of(options.event).pprof;
  if (listed.count.empty()) {
    std::string name = run.events.name_of(options.event);
    std::replace(name.begin(), name.end(), '-', '_');
    return {name + "_samples", name};
  }
  const auto spelled = [&](std::string_view type) {
    const size_t at = options.live ? type.find("alloc") : std::string_view::npos;
    return at == std::string_view::npos ? std::string(type)
                                        : std::string(type).replace(at, std::strlen("alloc"), "inuse");
  };
  return {spelled(listed.count), spelled(listed.amount), std::string(listed.period)};
}

std::string pprof_unit(std::string_view unit) {
  return unit == "ns" ? "nanoseconds" : unit == "bytes" ? "bytes" : "count";
}

// Another tool's file has none, and the kernel's would tell an attacker where it lies in memory.
bool has_addresses(const recording::Module& module) {
  return module.end != 0 && module.path != kKernelModule;
}

class PprofWriter {
 public:
  PprofWriter(const Profile& profile, const View& view, ViewOptions options)
      : profile_(profile),
        view_(view),
        options_(std::move(options)),
        location_ids_(profile.locations.size()),
        thread_locations_(view.threads.size()) {
    text("");
  }

  std::string write(const Overview& overview) && {
    add_types();
    add_samples();
    add_mappings();
    add_number(PprofField::time_nanos, profile_.run.start_unix_ns);
    add_number(PprofField::duration_nanos, profile_.run.duration_ns);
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
    return number;
  }

  void add_types() {
    const PprofTypes types = pprof_types(profile_.run, options_);
    const uint32_t decimals = view_.measure.decimals;
    const std::string unit = pprof_unit(kind_of(options_.event).unit);
    has_amounts_ = !view_.measure.unit.empty() && view_.measure.units_per_count != 0;
    // Values are integers, and pprof prints the unit right after them.
    add(PprofField::sample_type,
        integer_message({text(types.count), text(decimals == 0 ? "count" : "e-" + std::to_string(decimals))}));
    if (has_amounts_) add(PprofField::sample_type, integer_message({text(types.amount), text(unit)}));
    add(PprofField::period_type, integer_message({text(types.period), text(unit)}));
    add_number(PprofField::period, totals_of(profile_, options_.event).value_or(recording::EventTotals{}).interval);
  }

  void add_samples() {
    struct Key {
      uint32_t locations;
      uint32_t stack;
      uint32_t thread;
      uint32_t labels;
      const ViewSample* sample;
      auto tied() const { return std::tie(locations, stack, thread, labels); }
    };
    std::vector<Key> keys;
    const std::vector<bool> selected = selected_samples(view_, options_);
    for (size_t i = 0; i < selected.size(); ++i) {
      const ViewSample& sample = view_.samples[i];
      const Sample& origin = profile_.samples[sample.origin];
      if (selected[i]) keys.push_back({origin.stack, sample.stack, sample.thread, origin.labels, &sample});
    }
    std::sort(keys.begin(), keys.end(), [](const Key& a, const Key& b) { return a.tied() < b.tied(); });
    uint64_t count = 0;
    uint64_t amount = 0;
    for (size_t i = 0; i < keys.size(); ++i) {
      const ViewSample& sample = *keys[i].sample;
      count += view_.measure.is_by_amount ? profile_.samples[sample.origin].count : sample.count;
      amount += sample.count * view_.measure.units_per_count;
      if (i + 1 < keys.size() && keys[i + 1].tied() == keys[i].tied()) continue;
      add_sample(sample, {count, amount / view_.measure.counts_per_sample()});
      count = amount = 0;
    }
  }

  void add_sample(const ViewSample& sample, const std::array<uint64_t, 2>& values) {
    constexpr protozero::pbf_tag_type kLocations = 1;
    constexpr protozero::pbf_tag_type kValues = 2;
    constexpr protozero::pbf_tag_type kLabel = 3;
    const ViewThread& thread = view_.threads[sample.thread];
    const Sample& origin = profile_.samples[sample.origin];
    std::vector<uint32_t> locations = shown_locations(origin, sample.origin);
    if (options_.threads) locations.push_back(thread_location(sample.thread));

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
    if (options_.live && origin.life == Sample::Life::unexamined) add_label("examined", "not yet");
    // As a frame, a class or a state would take the function's flat time.
    const std::string_view leaf_key = view_.measure.label_name.empty() ? "label" : view_.measure.label_name;
    if (options_.event == Event::deopt || profile_.leaf_of(origin) != 0) {
      std::string name = function_name(view_.functions[view_.top_frame(sample.stack).function], options_);
      if (name.starts_with('[') && name.ends_with(']')) name = name.substr(1, name.size() - 2);
      add_label(leaf_key, name);
    }
    for (const recording::Label& label : profile_.other_labels(origin.labels, origin.event)) {
      add_label(printable(profile_.labels.text(label.key)), recording::value_of(profile_.labels, label));
    }
    add(PprofField::sample, message);
  }

  std::vector<uint32_t> shown_locations(const Sample& sample, uint32_t index) {
    std::vector<uint32_t> locations = profile_.locations_of(sample);
    if (sample.event == Event::deopt) {
      // The code that was deoptimized goes on top of its culprit.
      const recording::Deopt& deopt = *std::ranges::lower_bound(profile_.deopts, index, {}, &recording::Deopt::sample);
      if (sample.stack == 0 && sample.end == WalkEnd::whole) locations.clear();
      if (sample.stack == 0 || deopt.kind == DeoptKind::invalidated) locations.insert(locations.begin(), deopt.site);
    }
    for (uint32_t& each : locations) each = location(each);
    return locations;
  }

  uint32_t location(uint32_t index) {
    uint32_t& id = location_ids_[index];
    if (id != 0) return id;
    id = ++last_location_;
    const Location& place = profile_.locations[index];
    std::string message = integer_message({id, kJavaMapping});
    if (place.kind == Location::Kind::native) {
      const recording::Module& module = profile_.modules[place.module];
      message =
          integer_message({id, mapping_of(place.module), has_addresses(module) ? module.bias + place.address : 0});
      has_lines_[place.module] |= profile_.frame_of(place.lines.front()).line != 0;
    }
    for (const Line& line : place.lines) add_line(message, profile_, profile_.frame_of(line));
    add(PprofField::location, message);
    return id;
  }

  uint32_t thread_location(uint32_t thread) {
    uint32_t& id = thread_locations_[thread];
    if (id != 0) return id;
    id = ++last_location_;
    std::string message = integer_message({id, kJavaMapping});
    add_line(message, view_, view_.frames[view_.threads[thread].frame]);
    add(PprofField::location, message);
    return id;
  }

  void add_line(std::string& location, const FrameTables& tables, Frame frame) {
    constexpr protozero::pbf_tag_type kLine = 4;
    const uint32_t line = std::exchange(frame.line, 0);  // pprof has its own switch for lines
    const auto [known, is_new] = function_ids_.try_emplace(std::pair(&tables, frame));
    if (is_new) known->second = function(tables, frame);
    protozero::pbf_writer(location).add_message(kLine, integer_message({known->second, line}));
  }

  uint32_t function(const FrameTables& tables, const Frame& frame) {
    const Function& source = tables.functions[frame.function];
    const std::string name = frame_label(tables, frame, options_);
    const bool is_java = source.language == Function::Language::java;
    const std::string system_name =
        is_java ? source.class_name + "." + source.name + source.signature : source.signature;
    // pprof rewrites a name that is the same as its system name.
    const std::array<uint64_t, 3> texts{text(name), system_name == name ? 0 : text(system_name),
                                        text(tables.source_path(frame))};
    const auto [number, is_new] = functions_.add(texts);
    if (is_new) add(PprofField::function, integer_message({number + 1, texts[0], texts[1], texts[2]}));
    return number + 1;
  }

  // Every location has a function, which also keeps readers from symbolizing it again.
  void add_mappings() {
    add(PprofField::mapping, integer_message({kJavaMapping, 0, 0, 0, text("[java]"), 0, 1, 1, 1, 1}));
    for (const auto& [index, has_lines] : has_lines_) {
      const recording::Module& module = profile_.modules[index];
      const uint64_t lines = has_lines ? 1 : 0;
      const bool has_range = has_addresses(module);
      // The kernel has the boot's id there. The others' ranges begin with the file's first byte.
      const std::string build_id = module.path == kKernelModule ? "" : hex_of_bytes(linkers_build_id(module.build_id));
      add(PprofField::mapping,
          integer_message({mapping_of(index), has_range ? module.start : 0, has_range ? module.end : 0, 0,
                           text(printable(module.path)), text(build_id), 1, lines, lines, lines}));
    }
  }

  const Profile& profile_;
  const View& view_;
  const ViewOptions options_;
  GzipWriter gzip_;
  std::string scratch_;
  Interner<std::string> texts_;
  Interner<std::array<uint64_t, 3>> functions_;
  std::map<std::pair<const FrameTables*, Frame>, uint32_t> function_ids_;
  std::vector<uint32_t> location_ids_;
  std::vector<uint32_t> thread_locations_;
  uint32_t last_location_ = 0;
  std::map<uint32_t, bool> has_lines_;  // by module, for those that are used
  bool has_amounts_ = false;
};

}  // namespace

bool write_pprof(const Request& request, const TextSink& sink) {
  const ShownEvent shown(request, Format::pprof);
  return sink(PprofWriter(request.profile, shown.view, request.options).write(shown.overview));
}

}  // namespace hotseam::output
