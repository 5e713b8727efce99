#include "symbols/index/unit_table.hpp"

namespace hotseam::symbols {

uint64_t UnitTableWriter::add_string(const std::string& text) {
  return numbers_.try_emplace(text, numbers_.size()).first->second;
}

uint64_t UnitTableWriter::add_scope(const Scope& scope) {
  const uint64_t own = scopes_.size() + 1;
  const uint64_t distance = scope.caller != 0 ? own - scope.caller : 0;
  IntWriter out;
  for (const uint64_t value : {scope.name, scope.linkage_name, distance, scope.call_file, scope.call_line}) {
    out.put(value);
  }
  scopes_ += out.take();
  return own;
}

UnitTable UnitTableWriter::finish() {
  UnitTable table;
  table.strings.resize(numbers_.size());
  while (!numbers_.empty()) {
    auto entry = numbers_.extract(numbers_.begin());
    table.strings[entry.mapped()] = std::move(entry.key());
  }
  append_fixed<uint32_t>(table.body, scopes_.size());
  table.body += scopes_ + RunTable<4>::encode(rows_);
  return table;
}

Answer read_unit_table(CheckedBytes& bytes, uint64_t start, uint64_t address,
                       const std::function<std::string_view(uint64_t number)>& string_of) {
  constexpr uint64_t kLongestScope = 51;
  const uint64_t scopes_size = bytes.fixed<uint32_t>(start);
  const uint64_t scopes_start = start + sizeof(uint32_t);
  auto [scope, file, line, discriminator] = RunTable<4>(bytes, scopes_start + scopes_size).at(address);

  Answer answer;
  do {
    Frame& frame = answer.frames.emplace_back(Frame{{}, std::string(string_of(file)), static_cast<uint32_t>(line)});
    if (scope == 0) break;
    if (scope > scopes_size) bytes.fail();
    IntReader in(bytes.read(scopes_start + scope - 1, std::min(kLongestScope, scopes_size - (scope - 1))));
    frame.function = string_of(in.get());
    frame.linkage_name = string_of(in.get());
    const uint64_t distance = in.get();
    file = in.get();
    line = in.get();
    if (!in.ok() || distance >= scope) bytes.fail();
    scope = distance != 0 ? scope - distance : 0;
  } while (scope != 0 && bytes.ok());
  answer.frames.front().discriminator = discriminator;
  return answer;
}

}  // namespace hotseam::symbols
