// What an hs_err file says, as far as annotating it needs.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace hotseam::hs_err {

constexpr size_t kMaxCrashes = 100;
constexpr size_t kMaxFrames = 20'000;

// How our own additions begin. The reader knows them, so that a log can be annotated again.
constexpr std::string_view kNoteMark = "# hotseam crash: ";
constexpr std::string_view kUnresolvedMark = "  [unresolved: ";
constexpr std::string_view kGuessMark = "[guess]";

enum class PcKind : uint8_t {
  exact,
  return_address,
  either,  // the log does not tell; the instruction before it does
};

// A V or C frame.
struct NativeFrame {
  size_t line = 0;           // counted from 0
  size_t prefix_length = 0;  // of what stands before the letter
  char letter = 'C';
  std::string library;              // may be empty
  std::optional<uint64_t> offset;   // from the library's first mapping
  std::optional<uint64_t> address;  // in the process
  std::string symbol;               // as printed; empty if there is no whole SYMBOL+0xN
  uint64_t symbol_offset = 0;
  std::string position;  // "file.cpp:34", if the line has one already
  PcKind pc_kind = PcKind::return_address;
  bool is_problematic = false;
  size_t block = 0;  // frames of one stack have the same number
  bool follows_java = false;
  bool has_inlined_lines = false;  // from an earlier annotation
};

struct MappedRange {
  uint64_t size = 0;
  uint64_t file_offset = 0;
  bool is_code = false;
  bool is_writable = false;
};

// A file that the process had loaded.
struct Module {
  std::string path;
  std::optional<uint64_t> base;
  uint64_t end = 0;
  std::map<uint64_t, MappedRange> ranges;  // by address; empty if only some other line names the file
};

struct Crash {
  std::string platform;    // "linux-amd64"; empty if the log does not say
  std::string vm_release;  // from the banner
  std::string vm_info;
  std::optional<uint64_t> pc;
  std::vector<NativeFrame> frames;
  std::vector<Module> modules;
  std::map<uint64_t, size_t> module_at_base;
  std::map<uint64_t, uint64_t> stack_slots;  // by their number from the stack pointer
  std::optional<uint64_t> link_register;     // of aarch64
  std::map<uint64_t, uint8_t> code_bytes;    // around the pc, by address
  bool has_guess_lines = false;              // from an earlier annotation

  // Null if no file is known to be there.
  const Module* module_at(uint64_t address) const;
};

struct Log {
  std::vector<std::string> lines;  // all but the notes and reasons of an earlier annotation
  std::vector<Crash> crashes;      // a container's output can hold several
};

// An error completes the sentence "FILE ...".
Result<Log> read_log(std::string_view bytes);

}  // namespace hotseam::hs_err
