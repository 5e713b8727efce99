#include "agent/record/kernel_sites.hpp"

#include <algorithm>

#include "agent/signal/thread_clock.hpp"
#include "base/perf_events.hpp"

namespace hotseam::agent {

void KernelSites::write(recording::Writer& writer, const NativeSiteMessage& site) {
  if (image().contains(site.address)) {
    return writer.native_site(site.id, module_for(writer, text_id_, site.module), site.address - image().start);
  }
  const std::string build_id = std::string(kKernelFunctionMark) + function_outside_image(site.address);
  writer.native_site(site.id, module_for(writer, build_id, site.module), 0);
}

const KernelImage& KernelSites::image() {
  if (image_) return *image_;
  text_id_ = kernel_text_id();
  return image_.emplace(find_kernel_image(symbols_path_));
}

std::string KernelSites::function_outside_image(uint64_t address) {
  // Modules and BPF programs come and go, so the list is read again, but for no more than this share of the time.
  constexpr uint64_t kOneIn = 200;
  if (const uint64_t now = read_clock(CLOCK_MONOTONIC); now >= next_reading_ns_) {
    const uint64_t cpu_before = read_clock(CLOCK_THREAD_CPUTIME_ID);
    outside_image_.clear();
    read_kernel_symbols(symbols_path_, [&](const KernelSymbol& symbol) {
      if (!image().contains(symbol.address)) outside_image_[symbol.address] = symbol.function;
      return true;
    });
    next_reading_ns_ = now + kOneIn * std::max<uint64_t>(read_clock(CLOCK_THREAD_CPUTIME_ID) - cpu_before, 1'000'000);
  }
  auto symbol = outside_image_.upper_bound(address);
  if (symbol == outside_image_.begin()) return "";
  --symbol;
  return address - symbol->first < kLongestKernelFunction ? symbol->second : "";
}

uint64_t KernelSites::module_for(recording::Writer& writer, const std::string& build_id, uint64_t unused_id) {
  uint64_t& id = modules_[build_id];
  // A loop forgets the modules that it has not used for a while.
  if (id == 0 || (writer.kept() != nullptr && !writer.kept()->modules.contains(id))) {
    id = unused_id;
    writer.module(id, {std::string(kKernelModule), build_id});
  }
  return id;
}

}  // namespace hotseam::agent
