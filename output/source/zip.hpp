// Reads a jar or zip that is in memory, with libzip.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/result.hpp"

struct zip;

namespace hotseam::output::source {

// An error completes the sentence "FILE ...", where the file is the archive or one of its entries.
class ZipArchive {
 public:
  struct Entry {
    std::string_view name;
    uint64_t size = 0;  // when unpacked, as the archive states it
  };

  // `bytes` must outlive the result.
  static Result<ZipArchive> open(std::string_view bytes);

  uint64_t entry_count() const;
  Entry entry(uint64_t index) const;

  // Allocates the entry's stated size, which the caller has checked, and unpacks no more than that.
  Result<std::string> extract(uint64_t index) const;

 private:
  explicit ZipArchive(zip* archive);

  std::unique_ptr<zip, void (*)(zip*)> archive_;
};

}  // namespace hotseam::output::source
