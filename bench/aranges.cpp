// aranges_bench LIB < ADDRESSES: what the aranges cache gains over a scan, and where the rest of a look-up's time goes.
// HOTSEAM_CACHE must name an empty folder.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <iostream>
#include <random>

#include "symbols/dwarf/debug_files.hpp"
#include "symbols/elf/stored_section.hpp"
#include "symbols/symbolizer.hpp"

namespace hotseam::symbols {
namespace {

using Addresses = std::vector<uint64_t>;

constexpr size_t kReportFrames = 30;
constexpr uint64_t kFunctionSize = 256;

void* no_memory(void* /*memory*/, size_t /*size*/) {
  return nullptr;
}

// Units of 25 functions each, scattered as a linker scatters inline functions.
std::string synthetic_section(size_t ranges, std::mt19937_64& random) {
  constexpr size_t kRangesInUnit = 25;
  Addresses starts(ranges);
  for (size_t i = 0; i < ranges; ++i) starts[i] = i * kFunctionSize;
  std::shuffle(starts.begin(), starts.end(), random);
  std::string section;
  for (size_t first = 0; first < ranges; first += kRangesInUnit) {
    std::string set;
    append_fixed<uint16_t>(set, 2);  // the version
    append_fixed<uint32_t>(set, first);
    set.append("\x08\0\0\0\0\0", 6);  // the sizes of an address and a segment, and padding
    for (size_t i = first; i < std::min(ranges, first + kRangesInUnit); ++i) {
      append_fixed(set, starts[i]);
      append_fixed(set, kFunctionSize);
    }
    append_fixed<uint32_t>(section, set.size());
    section += set;
  }
  return section;
}

double microseconds_for(ArangesCache& cache, const Addresses& addresses, Addresses& units) {
  units.clear();
  const auto start = std::chrono::steady_clock::now();
  for (const uint64_t address : addresses) units.push_back(cache.find_unit(address).value_or(UINT64_MAX));
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

// A report starts with no table, so it pays for building one. `report` and `others` are different addresses, so that
// the processor's caches are not warm for the second.
void compare(const char* label, std::string_view section, const Addresses& report, const Addresses& others) {
  const RangeScan scan = [&](const RangeVisitor& visit) { scan_aranges(section, visit); };
  size_t ranges = 0;
  scan([&](uint64_t, uint64_t, uint64_t) { ++ranges; });
  std::vector<double> scanned;
  std::vector<double> cached;
  std::vector<double> built;
  for (int round = 0; round < 5; ++round) {
    Addresses by_scan;
    Addresses by_table;
    ArangesCache without(scan, no_memory);
    without.find_unit(0);  // its one attempt to build a table is no part of scanning
    scanned.push_back(microseconds_for(without, report, by_scan));
    ArangesCache with(scan);
    cached.push_back(microseconds_for(with, report, by_table));
    if (by_scan != by_table) throw std::runtime_error("the cache and the scan disagree");
    built.push_back(microseconds_for(with, others, by_table) / others.size());
  }
  const double one_scan = median(scanned) / report.size();
  std::printf("%-10s %8zu | %10.2f %8.3f %8.0fx | %9.3f %9.3f %6.1fx\n", label, ranges, one_scan, median(built),
              one_scan / median(built), median(scanned) / 1000, median(cached) / 1000,
              median(scanned) / median(cached));
}

std::string aranges_of(const BinaryId& id) {
  auto file = ElfFile::open(id.path);
  if (!file) throw std::runtime_error(file.error().message);
  std::vector<std::string> problems;
  const Settings settings;
  if (auto separate = DebugFileFinder(settings, problems).on_disk(id.build_id, &*file)) {
    file = std::move(*separate);
  }
  const auto stored = StoredSection::of(file->debug_section(".debug_aranges"));
  std::string section(stored ? stored->size : 0, '\0');
  if (section.empty() || !stored->unpack(*file, section.data())) {
    throw std::runtime_error(id.path + " has no .debug_aranges; install its debug package");
  }
  return section;
}

void print_steps(const char* label, const BinaryId& id, const Addresses& addresses) {
  const Symbolized result = symbolize(id, addresses);
  std::printf("%s (%.0f MB of .debug_info inflated)\n", label, result.info_bytes_inflated / 1e6);
  for (const TimedStep& step : result.steps)
    std::printf("  %-30s %9.2f ms\n", step.name.c_str(), step.nanoseconds / 1e6);
}

void run(const std::string& library) {
  Addresses real;
  for (uint64_t address = 0; std::cin >> std::hex >> address;) real.push_back(address);
  if (real.size() < 2 * kReportFrames) throw std::runtime_error("give at least 60 addresses on standard input");

  std::printf("%-19s | %-29s | %s\n", "", "one look-up, us", "a report of 30 frames, ms");
  std::printf("%-10s %8s | %10s %8s %9s | %9s %9s %7s\n", "", "ranges", "scan", "cache", "gain", "scan", "cache",
              "gain");
  std::mt19937_64 random(1);
  for (size_t ranges = 100; ranges <= 1'000'000; ranges *= 10) {
    Addresses all(5000);
    for (uint64_t& address : all) address = random() % (ranges * kFunctionSize);
    const auto split = all.begin() + kReportFrames;
    compare("synthetic", synthetic_section(ranges, random), {all.begin(), split}, {split, all.end()});
  }
  const BinaryId id = identify(library);
  const auto split = real.begin() + kReportFrames;
  const Addresses report(real.begin(), split);
  compare("library", aranges_of(id), report, {split, real.end()});

  std::printf("\nWhere the time of 30 look-ups goes\n");
  print_steps("with an empty cache", id, report);
  print_steps("the same addresses again", id, report);
  print_steps("30 other addresses", id, {split, split + kReportFrames});
}

}  // namespace
}  // namespace hotseam::symbols

int main(int count, char** words) {
  try {
    if (count != 2) throw std::runtime_error("usage: aranges_bench LIB < ADDRESSES");
    hotseam::symbols::run(words[1]);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
