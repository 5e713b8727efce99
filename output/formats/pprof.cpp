// pprof's profile.proto. The fields of a message may come in any order, so each entry of a table is written when it is
// first needed.
#include <map>
#include <protozero/pbf_writer.hpp>

#include "base/interner.hpp"
#include "base/text.hpp"
#include "output/formats/gzip_writer.hpp"
#include "output/formats/stack_sums.hpp"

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
  default_sample_type = 14,
};

class PprofWriter {
 public:
  explicit PprofWriter(const Request& request)
      : request_(request), profile_(request.profile), location_ids_(profile_.locations.size()) {
    text("");
  }

  std::string write() && {
    const std::vector<SummedEvent> events = events_to_sum(request_);
    const std::vector<std::string> comments = comments_on(request_, events);
    std::vector<uint64_t> values(add_types(events));
    size_t column = 0;
    for (const SummedEvent& event : events) {
      const View view = build_view(profile_, event.options, Format::pprof);
      const bool has_amounts = !event.amount_type.empty();
      for_each_sum(profile_, view, event.options, [&](const StackSum& sum) {
        values[column] = sum.count;
        if (has_amounts) values[column + 1] = sum.amount;
        add_sample(view, sum, values);
      });
      values.assign(values.size(), 0);
      column += has_amounts ? 2 : 1;
    }
    add_mappings();
    add_number(PprofField::time_nanos, profile_.run.start_unix_ns);
    add_number(PprofField::duration_nanos, profile_.run.duration_ns);
    for (const std::string& comment : comments) add_number(PprofField::comment, text(comment));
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

  // Gives their number.
  size_t add_types(const std::vector<SummedEvent>& events) {
    size_t count = 0;
    const auto add_type = [&](const std::string& type, const std::string& unit) {
      add(PprofField::sample_type, integer_message({text(type), text(unit)}));
      ++count;
    };
    for (const SummedEvent& event : events) {
      add_type(event.count_type, event.count_unit);
      if (!event.amount_type.empty()) add_type(event.amount_type, event.unit);
    }
    const SummedEvent& shown = events.front();
    add_number(PprofField::default_sample_type, text(shown.amount_type.empty() ? shown.count_type : shown.amount_type));
    add(PprofField::period_type, integer_message({text(shown.period_type), text(shown.unit)}));
    add_number(PprofField::period, shown.period);
    return count;
  }

  void add_sample(const View& view, const StackSum& sum, const std::vector<uint64_t>& values) {
    constexpr protozero::pbf_tag_type kLocations = 1;
    constexpr protozero::pbf_tag_type kValues = 2;
    constexpr protozero::pbf_tag_type kLabel = 3;
    const ViewThread& thread = *sum.thread;
    std::vector<uint32_t> locations = sum.locations;
    for (uint32_t& each : locations) each = location(each);
    if (request_.options.threads) locations.push_back(thread_location(view, thread));

    std::string message;
    protozero::pbf_writer writer(message);
    writer.add_packed_uint64(kLocations, locations.begin(), locations.end());
    writer.add_packed_uint64(kValues, values.begin(), values.end());
    const auto add_label = [&](const std::string& key, const std::string& value) {
      if (!value.empty()) writer.add_message(kLabel, integer_message({text(key), text(value)}));
    };
    add_label("thread_name", thread.name);
    add_label("thread_id", thread.tid == 0 ? "" : std::to_string(thread.tid));
    add_label("virtual_thread_id", thread.virtual_id == 0 ? "" : std::to_string(thread.virtual_id));
    for (const auto& [key, value] : sum.labels) add_label(key, value);
    add(PprofField::sample, message);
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
    for (const Line& line : place.lines) {
      uint32_t& function_id = function_ids_[line.frame];
      if (function_id == 0) function_id = function(profile_, profile_.frame_of(line));
      add_line(message, function_id, profile_.frame_of(line).line);
    }
    add(PprofField::location, message);
    return id;
  }

  uint32_t thread_location(const View& view, const ViewThread& thread) {
    const uint32_t function_id = function(view, view.frames[thread.frame]);
    uint32_t& id = thread_locations_[function_id];
    if (id != 0) return id;
    id = ++last_location_;
    std::string message = integer_message({id, kJavaMapping});
    add_line(message, function_id, 0);
    add(PprofField::location, message);
    return id;
  }

  static void add_line(std::string& location, uint32_t function_id, uint32_t line) {
    constexpr protozero::pbf_tag_type kLine = 4;
    protozero::pbf_writer(location).add_message(kLine, integer_message({function_id, line}));
  }

  uint32_t function(const FrameTables& tables, const Frame& frame) {
    const auto [name, system_name, file] = function_texts(tables, frame, request_.options);
    const std::array<uint64_t, 3> texts{text(name), text(system_name), text(file)};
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
      // A range begins with the file's first byte.
      const bool has_range = has_addresses(module);
      add(PprofField::mapping,
          integer_message({mapping_of(index), has_range ? module.start : 0, has_range ? module.end : 0, 0,
                           text(printable(module.path)), text(build_id_text(module)), 1, lines, lines, lines}));
    }
  }

  const Request& request_;
  const Profile& profile_;
  GzipWriter gzip_;
  std::string scratch_;
  Interner<std::string> texts_;
  Interner<std::array<uint64_t, 3>> functions_;
  std::vector<uint32_t> function_ids_ = std::vector<uint32_t>(profile_.frames.size());  // by frame
  std::vector<uint32_t> location_ids_;
  std::map<uint32_t, uint32_t> thread_locations_;  // by function
  uint32_t last_location_ = 0;
  std::map<uint32_t, bool> has_lines_;  // by module, for those that are used
};

}  // namespace

bool write_pprof(const Request& request, const TextSink& sink) {
  return sink(PprofWriter(request).write());
}

}  // namespace hotseam::output
