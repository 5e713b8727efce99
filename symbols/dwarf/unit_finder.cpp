#include "symbols/dwarf/unit_finder.hpp"

namespace hotseam::symbols {

UnitFinder::UnitFinder(const ElfFile& file, std::string aranges, Reallocate memory)
    : file_(file),
      aranges_(std::move(aranges)),
      listed_cache_([this](const RangeVisitor& visit) { scan_listed(visit); }, memory),
      unlisted_cache_([this](const RangeVisitor& visit) { scan_unlisted(visit); }, memory) {
  scan_aranges(aranges_, [&](uint64_t, uint64_t, uint64_t unit) { listed_units_.insert(unit); });
}

// Leaves out what the linker dropped, which it moves to address 0.
void UnitFinder::scan_listed(const RangeVisitor& visit) const {
  scan_aranges(aranges_, [&](uint64_t begin, uint64_t end, uint64_t unit) {
    if (file_.is_code(begin)) visit(begin, end, unit);
  });
}

void UnitFinder::scan_unlisted(const RangeVisitor& visit) const {
  for (const auto& range : unlisted_) visit(range.begin, range.end, range.value);
}

void UnitFinder::add_unlisted(uint64_t unit, Dwarf_Die die) {
  for_each_range(die, [&](uint64_t begin, uint64_t end) {
    if (file_.is_code(begin)) unlisted_.push_back({begin, end, unit});
  });
}

std::optional<uint64_t> UnitFinder::find_unit(uint64_t address) {
  const auto listed = listed_cache_.find_unit(address);
  return listed || !knows_unlisted_ ? listed : unlisted_cache_.find_unit(address);
}

std::vector<Run<1>> UnitFinder::runs() {
  std::vector<uint64_t> edges;
  const RangeVisitor add = [&](uint64_t begin, uint64_t end, uint64_t) { edges.insert(edges.end(), {begin, end}); };
  scan_listed(add);
  scan_unlisted(add);
  std::sort(edges.begin(), edges.end());
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  std::vector<Run<1>> runs;
  for (const uint64_t edge : edges) {
    const auto unit = find_unit(edge);
    append_run(runs, {edge, {unit ? *unit + 1 : 0}});
  }
  return runs;
}

bool UnitFinder::lacks_memory() const {
  return listed_cache_.state() == ArangesCache::State::kFailed ||
         unlisted_cache_.state() == ArangesCache::State::kFailed;
}

}  // namespace hotseam::symbols
