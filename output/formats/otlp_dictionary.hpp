// The tables of one OTLP message, which its profiles refer to by index.
#pragma once

#include <unordered_map>

#include "base/interner.hpp"
#include "output/formats/stack_sums.hpp"

namespace hotseam::output {

// Each is an AnyValue message.
std::string otlp_text(std::string_view text);
std::string otlp_number(uint64_t number);
std::string otlp_texts(const std::vector<std::string>& texts);

class OtlpDictionary {
 public:
  OtlpDictionary(const Profile& profile, const ViewOptions& options);

  uint32_t text(const std::string& value) { return add(Table::texts, value); }
  uint32_t attribute(const std::string& key, const std::string& any_value);
  // The ids are raw bytes.
  uint32_t link(const std::string& trace_id, const std::string& span_id);
  uint32_t stack(const View& view, const StackSum& sum);

  // The ProfilesDictionary so far.
  const std::string& message() const { return message_; }

 private:
  // The numbers of their fields.
  enum class Table : uint8_t { mappings = 1, locations, functions, links, texts, attributes, stacks };

  uint32_t add(Table table, const std::string& entry);
  uint32_t mapping(const recording::Module& module);
  uint32_t location(uint32_t index);
  void add_line(std::string& location, const FrameTables& tables, const Frame& frame);

  const Profile& profile_;
  const ViewOptions& options_;
  std::array<Interner<std::string>, static_cast<size_t>(Table::stacks)> tables_;
  std::unordered_map<uint32_t, uint32_t> locations_;  // by the profile's numbers
  std::string message_;
};

}  // namespace hotseam::output
