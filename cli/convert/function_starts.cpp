#include "cli/convert/function_starts.hpp"

#include "symbols/common/address_ranges.hpp"
#include "unwind/common/eh_frame.hpp"

namespace hotseam::cli {

std::optional<uint64_t> function_start(const unwind::ElfImage& binary, uint64_t address) {
  // A longer one is likely to be many functions that were compiled without unwind tables.
  constexpr uint64_t kLongestStretch = 8192;
  const unwind::Address header = binary.eh_frame_hdr();
  const std::optional<unwind::SearchTable> table = header != 0 ? unwind::search_table_of(binary, header) : std::nullopt;
  if (!table) return std::nullopt;
  unwind::Reads in(binary);
  const auto start_of = [&](uint64_t index) { return header + in.i32(table->entries + index * 8); };
  const uint64_t next = symbols::first_index_where(table->count, [&](uint64_t i) { return start_of(i) > address; });
  if (next == 0) return std::nullopt;
  const auto before = unwind::read_fde(binary, header + in.i32(table->entries + next * 8 - 4));
  if (!before || !in.ok() || before->code.start > address) return std::nullopt;
  if (before->code.contains(address)) return before->code.start;
  if (next == table->count || start_of(next) - before->code.end > kLongestStretch) return std::nullopt;
  return before->code.end;
}

}  // namespace hotseam::cli
