#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "symbols/common/step_timer.hpp"
#include "symbols/dwarf/unit_finder.hpp"
#include "symbols/dwarf/unit_source.hpp"
#include "symbols/index/symbol_index.hpp"

namespace hotseam::symbols {

// Takes how much of the work is done, from 0 to 1. Called from any thread, but from one at a time.
using Progress = std::function<void(double done)>;

// Decodes the DWARF of one binary for what its index does not know yet, and adds the decoded units to the index.
// An error means that a section is damaged, and that no answer from this file can be trusted.
class DebugInfo {
 public:
  // `supplement` may be null. The files and the index must outlive it.
  DebugInfo(const ElfFile& file, const ElfFile* supplement, SymbolIndex& index, const CacheSettings& cache,
            Reallocate aranges_memory)
      : file_(file), index_(index), source_(file, supplement, cache), aranges_memory_(aranges_memory) {}

  // The addresses must be in code.
  Result<std::vector<Answer>> look_up(std::span<const uint64_t> addresses, std::vector<std::string>& problems,
                                      StepTimer& timer);
  // Decodes every unit that the index lacks.
  Status decode_all(const Progress& progress, std::vector<std::string>& problems);

  UnitSource& source() { return source_; }

 private:
  using Jobs = std::map<uint64_t, std::vector<size_t>>;  // by unit, the positions in the batch
  struct Batch {
    std::span<const uint64_t> addresses;
    std::vector<Answer> answers;
    bool makes_tables = true;
    Progress progress;
  };

  Status read_aranges();
  bool knows_all_units() { return index_.map().is_complete || finder_->knows_unlisted(); }
  std::optional<uint64_t> find_unit(uint64_t address);
  Status decode(const Jobs& jobs, bool scans_unlisted, Batch& batch);
  void decode_unit(uint64_t unit, Dwarf_Die die, const std::vector<size_t>& positions, Batch& batch);
  void update_map();
  void report(std::vector<std::string>& problems) const;

  const ElfFile& file_;
  SymbolIndex& index_;
  UnitSource source_;
  Reallocate aranges_memory_;
  std::optional<UnitFinder> finder_;
  std::map<uint64_t, std::vector<AddressSpan>> spans_;  // by unit, the addresses that the map gives it
  bool has_looked_up_ = false;
  bool all_units_readable_ = true;
  std::mutex mutex_;  // for what the decoding threads change
};

}  // namespace hotseam::symbols
