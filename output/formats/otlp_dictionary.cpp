#include "output/formats/otlp_dictionary.hpp"

#include <protozero/pbf_writer.hpp>

#include "base/perf_events.hpp"
#include "base/text.hpp"

namespace hotseam::output {

std::string otlp_text(std::string_view text) {
  std::string value;
  protozero::pbf_writer(value).add_string(1, text.data(), text.size());
  return value;
}

std::string otlp_number(uint64_t number) {
  std::string value;
  protozero::pbf_writer(value).add_uint64(3, number);
  return value;
}

std::string otlp_texts(const std::vector<std::string>& texts) {
  std::string array;
  for (const std::string& text : texts) protozero::pbf_writer(array).add_message(1, otlp_text(text));
  std::string value;
  protozero::pbf_writer(value).add_message(5, array);
  return value;
}

// Every table begins with an empty entry. Parca refuses the ids of zeros that the protocol suggests for the first link.
OtlpDictionary::OtlpDictionary(const Profile& profile, const ViewOptions& options)
    : profile_(profile), options_(options) {
  for (size_t field = 1; field <= tables_.size(); ++field) add(static_cast<Table>(field), "");
}

uint32_t OtlpDictionary::add(Table table, const std::string& entry) {
  const auto field = static_cast<protozero::pbf_tag_type>(table);
  const auto [index, is_new] = tables_[field - 1].add(entry);
  if (is_new) protozero::pbf_writer(message_).add_bytes(field, entry);
  return index;
}

uint32_t OtlpDictionary::attribute(const std::string& key, const std::string& any_value) {
  std::string entry = integer_message({text(key)});
  protozero::pbf_writer(entry).add_message(2, any_value);
  return add(Table::attributes, entry);
}

uint32_t OtlpDictionary::link(const std::string& trace_id, const std::string& span_id) {
  std::string entry;
  protozero::pbf_writer writer(entry);
  writer.add_bytes(1, trace_id);
  writer.add_bytes(2, span_id);
  return add(Table::links, entry);
}

uint32_t OtlpDictionary::stack(const View& view, const StackSum& sum) {
  std::vector<uint32_t> indexes = sum.locations;
  for (uint32_t& index : indexes) index = location(index);
  if (options_.threads) {
    std::string root;
    add_line(root, view, view.frames[sum.thread->frame]);
    indexes.push_back(add(Table::locations, root));
  }
  std::string entry;
  protozero::pbf_writer(entry).add_packed_uint32(1, indexes.begin(), indexes.end());
  return add(Table::stacks, entry);
}

uint32_t OtlpDictionary::mapping(const recording::Module& module) {
  const bool has_range = has_addresses(module);
  const std::string build_id = build_id_text(module);
  return add(
      Table::mappings,
      integer_message({has_range ? module.start : 0, has_range ? module.end : 0, 0, text(printable(module.path)),
                       build_id.empty() ? 0 : attribute("process.executable.build_id.gnu", otlp_text(build_id))}));
}

uint32_t OtlpDictionary::location(uint32_t index) {
  const auto [known, is_new] = locations_.try_emplace(index);
  if (!is_new) return known->second;
  const Location& place = profile_.locations[index];
  std::string entry;
  std::string_view type = "jvm";
  if (place.kind == Location::Kind::native) {
    const recording::Module& module = profile_.modules[place.module];
    entry = integer_message({mapping(module), has_addresses(module) ? module.bias + place.address : 0});
    type = module.path == kKernelModule ? "kernel" : "native";
  }
  for (const Line& line : place.lines) add_line(entry, profile_, profile_.frame_of(line));
  protozero::pbf_writer(entry).add_uint32(4, attribute("profile.frame.type", otlp_text(type)));
  return known->second = add(Table::locations, entry);
}

void OtlpDictionary::add_line(std::string& location, const FrameTables& tables, const Frame& frame) {
  const auto [name, system_name, file] = function_texts(tables, frame, options_);
  const uint32_t function = add(Table::functions, integer_message({text(name), text(system_name), text(file)}));
  protozero::pbf_writer(location).add_message(3, integer_message({function, frame.line}));
}

}  // namespace hotseam::output
