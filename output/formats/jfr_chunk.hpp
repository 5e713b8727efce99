// The container of a Flight Recorder file: a header, events, pools of constants, and metadata that describes each type.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/interner.hpp"
#include "output/formats/jfr_types.hpp"

namespace hotseam::output {

// The fields of an event or a constant, in the order of its type.
class JfrFields {
 public:
  // Any integer, a boolean or the key of a constant. Key 0 is null.
  JfrFields& number(uint64_t value);
  JfrFields& text(std::string_view utf8);
  JfrFields& null_text() { return number(0); }
  JfrFields& append(const JfrFields& more);

  const std::string& bytes() const { return bytes_; }
  void clear() { bytes_.clear(); }

 private:
  std::string bytes_;
};

// A tick is a nanosecond since the start.
class JfrChunk {
 public:
  JfrChunk();

  void add_event(JfrType type, const JfrFields& fields);
  void add_constant(JfrType type, uint64_t key, const JfrFields& fields);
  // The key of a constant, which is added if it is new.
  uint32_t intern(JfrType type, const JfrFields& fields);

  std::string finish(int64_t start_unix_ns, uint64_t duration_ns, const std::vector<std::string>& label_keys) &&;

 private:
  struct Pool {
    Interner<std::string> keys;
    uint32_t unwritten_count = 0;
    JfrFields unwritten;
  };

  void add_record(uint64_t type_id, std::string_view fields);
  void write_constants();

  std::string file_;
  std::array<Pool, kJfrTypeCount> pools_;
  uint64_t last_constants_at_ = 0;
};

// The fields of the record that describes every JfrType.
JfrFields jfr_metadata(const std::vector<std::string>& label_keys);

}  // namespace hotseam::output
