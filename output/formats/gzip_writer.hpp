#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct isal_zstream;

namespace hotseam::output {

// Compresses as it goes, so that the whole input is never in memory.
class GzipWriter {
 public:
  GzipWriter();
  ~GzipWriter();

  void append(std::string_view bytes);
  std::string finish() &&;

 private:
  void compress_pending();

  std::unique_ptr<isal_zstream> stream_;
  std::vector<uint8_t> work_area_;
  std::string pending_;
  std::string out_;
};

}  // namespace hotseam::output
