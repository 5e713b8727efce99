#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "symbols/elf/elf_file.hpp"
#include "symbols/elf/stored_section.hpp"

struct inflate_state;

namespace hotseam::symbols {

// Reads anywhere in a zlib section, with one span of it in memory. The inflater's state at the start of each span that
// it has come to is kept as an access point, so no read has to start from the beginning again.
class SpanInflater {
 public:
  static constexpr uint64_t kSpanSize = uint64_t{2} << 20;

  // `file` must outlive it. `points` is empty, or what points() gave for the same section and the same points_stamp().
  SpanInflater(const ElfFile& file, const StoredSection& section, std::string_view points);
  ~SpanInflater();

  // Access points hold the inflater's private tables, so they are good for one build of its library only.
  static std::string points_stamp();

  // Appends to `out`. False if the section is damaged or ends too soon. Its checksum is checked with its last span.
  bool read(uint64_t offset, uint64_t size, std::string& out);

  std::string_view points() const { return points_; }
  uint64_t bytes_inflated() const { return bytes_inflated_; }

 private:
  bool go_to(uint64_t span);
  void keep_point();
  bool inflate_next_span();

  const ElfFile& file_;
  StoredSection section_;
  std::unique_ptr<inflate_state> state_;
  uint64_t consumed_ = 0;   // of the payload
  uint64_t next_span_ = 0;  // the one that state_ stands before
  std::string span_;        // the one before that, or empty
  std::string points_;      // for each span: consumed_ and state_
  uint64_t bytes_inflated_ = 0;
};

}  // namespace hotseam::symbols
