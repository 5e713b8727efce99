#include "output/formats/jfr_chunk.hpp"

#include <algorithm>

namespace hotseam::output {
namespace {

constexpr size_t kJfrHeaderSize = 68;
constexpr uint64_t kMetadataRecord = 0;
constexpr uint64_t kConstantsRecord = 1;
constexpr uint64_t kUtf8Encoding = 3;
// Readers hold a whole record in memory, and its size is a Java int.
constexpr size_t kMostUnwrittenConstants = 1 << 20;

// LEB128, but that a ninth byte has eight bits.
void put_jfr_number(std::string& out, uint64_t value) {
  for (int length = 1; value >= 0x80 && length < 9; ++length, value >>= 7) out += static_cast<char>(value | 0x80);
  out += static_cast<char>(value);
}

size_t jfr_number_size(uint64_t value) {
  size_t size = 1;
  for (; value >= 0x80; value >>= 7) ++size;
  return size;
}

void put_big_endian(std::string& out, uint64_t value, int size) {
  for (int shift = 8 * (size - 1); shift >= 0; shift -= 8) out += static_cast<char>(value >> shift);
}

}  // namespace

JfrFields& JfrFields::number(uint64_t value) {
  put_jfr_number(bytes_, value);
  return *this;
}

JfrFields& JfrFields::text(std::string_view utf8) {
  number(kUtf8Encoding).number(utf8.size());
  bytes_ += utf8;
  return *this;
}

JfrFields& JfrFields::append(const JfrFields& more) {
  bytes_ += more.bytes_;
  return *this;
}

JfrChunk::JfrChunk() : file_(kJfrHeaderSize, '\0') {}

void JfrChunk::add_record(uint64_t type_id, std::string_view fields) {
  // The size counts its own bytes.
  const size_t rest = jfr_number_size(type_id) + fields.size();
  put_jfr_number(file_, rest + jfr_number_size(rest + jfr_number_size(rest)));
  put_jfr_number(file_, type_id);
  file_ += fields;
}

void JfrChunk::add_event(JfrType type, const JfrFields& fields) {
  add_record(jfr_id(type), fields.bytes());
}

void JfrChunk::add_constant(JfrType type, uint64_t key, const JfrFields& fields) {
  Pool& pool = pools_[static_cast<size_t>(type)];
  pool.unwritten.number(key).append(fields);
  ++pool.unwritten_count;
  if (pool.unwritten.bytes().size() > kMostUnwrittenConstants) write_constants();
}

uint32_t JfrChunk::intern(JfrType type, const JfrFields& fields) {
  const auto [key, is_new] = pools_[static_cast<size_t>(type)].keys.add(fields.bytes());
  // Key 0 is null.
  if (is_new) add_constant(type, key + 1, fields);
  return key + 1;
}

void JfrChunk::write_constants() {
  // The JDK refuses an empty pool.
  const auto is_filled = [](const Pool& pool) { return pool.unwritten_count != 0; };
  const uint64_t to_previous = last_constants_at_ == 0 ? 0 : last_constants_at_ - file_.size();
  JfrFields record;
  record.number(0).number(0).number(to_previous).number(0);  // its time, duration, link and kind
  record.number(std::count_if(pools_.begin(), pools_.end(), is_filled));
  for (size_t type = 0; type < pools_.size(); ++type) {
    Pool& pool = pools_[type];
    if (!is_filled(pool)) continue;
    record.number(jfr_id(static_cast<JfrType>(type))).number(pool.unwritten_count).append(pool.unwritten);
    pool.unwritten_count = 0;
    pool.unwritten.clear();
  }
  last_constants_at_ = file_.size();
  add_record(kConstantsRecord, record.bytes());
}

std::string JfrChunk::finish(int64_t start_unix_ns, uint64_t duration_ns,
                             const std::vector<std::string>& label_keys) && {
  constexpr uint64_t kVersion = 0x0002'0000;
  constexpr uint64_t kTicksPerSecond = 1'000'000'000;
  constexpr uint64_t kHasCompressedIntegers = 1;

  write_constants();
  const uint64_t metadata_at = file_.size();
  add_record(kMetadataRecord, jfr_metadata(label_keys).bytes());

  std::string header("FLR\0", 4);
  put_big_endian(header, kVersion, 4);
  for (const uint64_t value : {uint64_t{file_.size()}, last_constants_at_, metadata_at,
                               static_cast<uint64_t>(start_unix_ns), duration_ns, uint64_t{0}, kTicksPerSecond}) {
    put_big_endian(header, value, 8);
  }
  put_big_endian(header, kHasCompressedIntegers, 4);
  file_.replace(0, header.size(), header);
  return std::move(file_);
}

}  // namespace hotseam::output
