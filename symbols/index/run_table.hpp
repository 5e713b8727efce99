// A function from addresses to a few numbers, stored as the addresses at which it changes. Runs are coded as
// differences in groups, and a directory of the groups lets a look-up decode only one:
//
//   u32 groups, then for each (u64 first address, u32 end of its data), then the data
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/int_codec.hpp"
#include "symbols/common/address_ranges.hpp"
#include "symbols/common/checked_bytes.hpp"

namespace hotseam::symbols {

template <size_t N>
struct Run {
  uint64_t address = 0;  // it lasts up to the next run's
  std::array<uint64_t, N> values{};

  bool operator==(const Run&) const = default;
};

// Addresses must not fall. A later run at the same address wins, and one that changes nothing is left out.
template <size_t N>
void append_run(std::vector<Run<N>>& runs, const Run<N>& run) {
  if (!runs.empty() && runs.back().address == run.address) runs.pop_back();
  if (run.values != (runs.empty() ? Run<N>{} : runs.back()).values) runs.push_back(run);
}

template <size_t N>
class RunTable {
 public:
  static std::string encode(std::span<const Run<N>> runs) {
    std::string directory;
    std::string data;
    append_fixed<uint32_t>(directory, (runs.size() + kGroupSize - 1) / kGroupSize);
    for (size_t first = 0; first < runs.size(); first += kGroupSize) {
      const auto group = runs.subspan(first, std::min(kGroupSize, runs.size() - first));
      IntWriter out;
      out.put(group.size());
      Run<N> last{group[0].address};
      for (const Run<N>& run : group) {
        out.put(run.address - last.address);
        for (size_t i = 0; i < N; ++i) out.put_signed(static_cast<int64_t>(run.values[i] - last.values[i]));
        last = run;
      }
      data += out.take();
      append_fixed(directory, group[0].address);
      append_fixed<uint32_t>(directory, data.size());
    }
    return directory + data;
  }

  RunTable(CheckedBytes& bytes, uint64_t start) : bytes_(bytes), start_(start), groups_(bytes.fixed<uint32_t>(start)) {}

  // Zeros before the first run.
  std::array<uint64_t, N> at(uint64_t address) {
    const uint64_t after = first_index_where(groups_, [&](uint64_t group) { return address_of(group) > address; });
    std::array<uint64_t, N> values{};
    if (after > 0) decode(after - 1, address, [&](const Run<N>& run) { values = run.values; });
    return values;
  }

  std::vector<Run<N>> all() {
    std::vector<Run<N>> runs;
    for (uint64_t group = 0; group < groups_ && bytes_.ok(); ++group) {
      decode(group, UINT64_MAX, [&](const Run<N>& run) { runs.push_back(run); });
    }
    return runs;
  }

 private:
  static constexpr size_t kGroupSize = 64;

  uint64_t entry_of(uint64_t group) const { return start_ + sizeof(uint32_t) + group * 12; }
  uint64_t address_of(uint64_t group) { return bytes_.fixed<uint64_t>(entry_of(group)); }
  uint64_t end_of(uint64_t group) { return bytes_.fixed<uint32_t>(entry_of(group) + sizeof(uint64_t)); }

  template <class Visit>
  void decode(uint64_t group, uint64_t last_address, Visit visit) {
    const uint64_t begin = group > 0 ? end_of(group - 1) : 0;
    IntReader in(bytes_.read(entry_of(groups_) + begin, end_of(group) - begin));
    Run<N> run{address_of(group)};
    for (size_t left = in.get_count(); left > 0; --left) {
      run.address += in.get();
      if (run.address > last_address) break;
      for (uint64_t& value : run.values) value += static_cast<uint64_t>(in.get_signed());
      visit(run);
    }
    if (!in.ok()) bytes_.fail();
  }

  CheckedBytes& bytes_;
  uint64_t start_;
  uint64_t groups_;
};

}  // namespace hotseam::symbols
