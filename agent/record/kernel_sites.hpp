#pragma once

#include <map>
#include <optional>
#include <string>

#include "agent/signal/messages.hpp"
#include "base/kernel_symbols.hpp"
#include "recording/writer.hpp"

namespace hotseam::agent {

// Writes the sites of kernel frames without their addresses, as base/kernel_symbols.hpp describes.
class KernelSites {
 public:
  explicit KernelSites(std::string symbols_path = kKernelSymbolsFile) : symbols_path_(std::move(symbols_path)) {}

  // `site.address` is the run-time address, and `site.module` an unused id, in case a new module is needed.
  void write(recording::Writer& writer, const NativeSiteMessage& site);

 private:
  const KernelImage& image();
  std::string function_outside_image(uint64_t address);
  uint64_t module_for(recording::Writer& writer, const std::string& build_id, uint64_t unused_id);

  std::string symbols_path_;
  std::optional<KernelImage> image_;
  std::string text_id_;
  std::map<uint64_t, std::string> outside_image_;  // by address; read only if a frame lies there
  uint64_t next_reading_ns_ = 0;
  std::map<std::string, uint64_t> modules_;  // by build-id
};

}  // namespace hotseam::agent
