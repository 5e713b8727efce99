// The constants of the .hsr file, which recording/FORMAT.md describes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace hotseam::recording {

// The high byte and the line ends show at once when a transfer has treated the file as text.
constexpr std::string_view kMagic = "\x89HSR\r\n\x1a\n";
constexpr uint32_t kFormatVersion = 3;
constexpr uint32_t kOldestFormatVersion = 2;
constexpr size_t kFileHeaderSize = 12;
constexpr size_t kChunkHeaderSize = 8;

// A sample's time is kept in microseconds.
constexpr uint64_t kTickNs = 1000;

// How many threads' last stacks a reader has to remember.
constexpr uint32_t kStackSlots = 256;

enum class RecordType : uint8_t {
  sample = 0,
  end_of_chunk = 1,
  run_info = 2,
  progress = 4,
  module = 5,
  method = 6,
  native_site = 7,
  java_site = 8,
  stub_site = 9,
  thread = 10,
  copied_stack = 11,
  degradation = 12,
  text = 13,
  finish = 14,
  crash = 15,
  deopt = 16,
  compiling = 17,
  measured = 18,
  freed = 19,
  virtual_thread = 20,
  survived = 21,
  gc_pause = 22,
  renamed = 24,
  label_set = 25,
  lengthened = 26,
  span = 27,
  clock_jump = 28,
  in_span = 29,
  span_counts = 30,
  jit_note = 31,
  site_address = 32,
  code = 33,
};

// The bits of a span's flags.
constexpr uint64_t kSpanHasEnded = 1, kSpanIsTask = 2, kSpanIsShort = 4;

// An allocation whose key has this bit is unexamined until a `survived` record names it.
constexpr uint64_t kUnexaminedKey = uint64_t{1} << 62;

std::string file_header();

// A chunk is the payload's size, the CRC-32 of that size and the payload, and the payload.
std::string frame_chunk(std::string_view payload);

}  // namespace hotseam::recording
