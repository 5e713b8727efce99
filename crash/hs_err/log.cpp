#include "crash/hs_err/log.hpp"

#include <algorithm>
#include <unordered_map>

#include "crash/hs_err/grammar.hpp"

namespace hotseam::hs_err {
namespace {

constexpr uint64_t kSlotBytes = 8;
constexpr uint64_t kMaxStackSlots = 512;
constexpr size_t kMaxRanges = 256;  // a library has about five
constexpr uint64_t kCodeWindow = 512;
// lld maps a file's first page several times. Such a mapping starts another copy of the file only after this gap.
constexpr uint64_t kLargestGap = 4 << 20;

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::any_of(parts.begin(), parts.end(), [&](std::string_view part) { return contains(text, part); });
}

std::optional<uint64_t> hex_after(std::string_view text, std::string_view marker) {
  std::optional<std::string_view> rest = after(text, marker);
  return rest ? take_hex(*rest) : std::nullopt;
}

std::optional<uint64_t> hex_word(std::string_view word, size_t digits) {
  const bool is_whole = word.size() == digits;
  const std::optional<uint64_t> value = take_hex(word);
  return is_whole && word.empty() ? value : std::nullopt;
}

// Reads the lines of one crash. Blank lines end nothing: mail doubles them, and prefixes hide them.
class CrashReader {
 public:
  void read(size_t number, std::string_view raw, const PlainLine& line, bool may_be_cut);
  Crash finish();

  bool is_recognized() const { return is_recognized_; }
  size_t frame_count() const { return crash_.frames.size(); }
  // The JVM prints the banner on standard output too, and people paste that before the file.
  bool continues_with(std::string_view error) const { return error_.empty() || (error == error_ && !has_stack_); }
  void read_error(std::string_view error, std::string_view text);

 private:
  enum class Place : uint8_t { outside, before_problematic_frame, before_first_frame, in_stack };

  bool read_heading(std::string_view text);
  void add_frame(NativeFrame frame);
  void add_mapping(MapLine line);
  void read_mention(std::string_view text);
  void read_dump(const DumpLine& line);

  Crash crash_;
  std::string error_;
  Place place_ = Place::outside;
  size_t block_ = 0;
  bool is_recognized_ = false;
  bool has_stack_ = false;
  bool after_java_ = false;
  bool after_inlined_ = false;
  std::optional<uint64_t> stack_pointer_;
  std::unordered_map<std::string, size_t> module_of_path_;
  std::map<std::string, Module> mentioned_;
};

void CrashReader::read_error(std::string_view error, std::string_view text) {
  error_ = error;
  crash_.pc = hex_after(text, " at pc=0x");
}

void CrashReader::read(size_t number, std::string_view raw, const PlainLine& line, bool may_be_cut) {
  const std::string_view text = line.text();
  if (auto frame = parse_native_frame(line)) {
    frame->line = number;
    if (may_be_cut) frame->symbol.clear();
    add_frame(std::move(*frame));
  } else if (contains(text, kGuessMark)) {
    crash_.has_guess_lines = true;
  } else if (contains(text, "[inlined] ")) {
    after_inlined_ = true;
  } else if (auto mapping = parse_map_line(line, raw)) {
    if (!may_be_cut) add_mapping(std::move(*mapping));
  } else if (!read_heading(text)) {
    if (place_ != Place::outside && is_java_frame(text)) {
      place_ = place_ == Place::before_problematic_frame ? Place::outside : Place::in_stack;
      after_java_ = true;
    }
    if (const auto dump = parse_dump_line(text)) read_dump(*dump);
    if (!may_be_cut && !crash_.link_register) crash_.link_register = hex_after(text, "R30=0x");
    if (!may_be_cut) read_mention(text);
  }
}

bool CrashReader::read_heading(std::string_view text) {
  if (contains(text, "Problematic frame:")) {
    place_ = Place::before_problematic_frame;
  } else if (contains(text, "Native frames:")) {
    place_ = Place::before_first_frame;
    has_stack_ = true;
    after_java_ = false;
    ++block_;
  } else if (const auto vm = after(text, "Java VM: ")) {
    crash_.vm_release = release_in(*vm);
    if (crash_.platform.empty()) crash_.platform = platform_in(*vm);
    return true;
  } else if (const auto info = after(text, "vm_info: ")) {
    crash_.vm_info = *info;
    if (crash_.platform.empty()) crash_.platform = platform_in(*info);
  } else if (const auto top = hex_after(text, "Top of Stack: (sp=0x")) {
    stack_pointer_ = top;
  } else if (contains_any(text, {"Java frames:", "siginfo:", "Registers:", "[error occurred during error report"})) {
    if (place_ != Place::outside) ++block_;
    place_ = Place::outside;
    return true;
  } else if (!contains_any(text, {"error has been detected by", "insufficient memory for the Java Runtime"})) {
    return false;
  }
  is_recognized_ = true;
  return true;
}

void CrashReader::add_frame(NativeFrame frame) {
  frame.is_problematic = place_ == Place::before_problematic_frame;
  if (frame.is_problematic || place_ == Place::before_first_frame) {
    constexpr uint64_t kInPage = 0xfff;
    if (crash_.pc && frame.offset && ((*crash_.pc ^ *frame.offset) & kInPage) == 0) frame.address = crash_.pc;
    // With no signal, or after a call to an unreadable address, the stack starts at a return address.
    frame.pc_kind = error_.empty() || (crash_.pc && frame.address == crash_.pc) ? PcKind::exact : PcKind::either;
  } else if (place_ == Place::outside) {
    frame.pc_kind = PcKind::either;  // an excerpt may start anywhere
  }
  frame.block = block_;
  frame.follows_java = std::exchange(after_java_, false);
  frame.has_inlined_lines = std::exchange(after_inlined_, false);
  place_ = frame.is_problematic ? Place::outside : Place::in_stack;
  if (crash_.platform.empty()) {
    if (frame.library.ends_with(".dll") || frame.library.ends_with(".DLL")) crash_.platform = "windows";
    if (frame.library.ends_with(".dylib")) crash_.platform = "bsd";
  }
  is_recognized_ = is_recognized_ || frame.offset;
  crash_.frames.push_back(std::move(frame));
}

void CrashReader::add_mapping(MapLine line) {
  const bool is_first_page = line.range.file_offset == 0;
  auto [known, is_new] = module_of_path_.try_emplace(line.path);
  if (is_new || (is_first_page && line.start > crash_.modules[known->second].end + kLargestGap)) {
    known->second = crash_.modules.size();
    crash_.modules.push_back({std::move(line.path), is_first_page ? std::optional(line.start) : std::nullopt});
  }
  Module& module = crash_.modules[known->second];
  module.end = std::max(module.end, line.start + line.range.size);
  if (module.ranges.size() < kMaxRanges) module.ranges[line.start] = line.range;
}

// The map comes last, so it is the first thing that a cut log loses. Slots, registers and events name files too.
void CrashReader::read_mention(std::string_view text) {
  if (const auto path = after(text, "Loaded shared library /")) mentioned_.try_emplace("/" + std::string(*path));
  if (auto slot = after(text, "stack at sp + ")) {
    const std::optional<uint64_t> number = hex_word(take_word(*slot), 1);
    const std::optional<uint64_t> value = take(*slot, "slots: 0x") ? take_hex(*slot) : std::nullopt;
    if (number && *number < 10 && value) crash_.stack_slots[*number] = *value;
  }
  const size_t in = text.find(" in /");
  const size_t at = text.rfind(" at 0x");
  if (in == std::string_view::npos || at == std::string_view::npos || at < in + 5) return;
  const std::optional<DumpLine> pointer = parse_dump_line(text);
  const std::optional<uint64_t> base = hex_after(text.substr(at), "0x");
  if (!pointer || !base || *base > pointer->address) return;
  Module& module = mentioned_[std::string(text.substr(in + 4, at - in - 4))];
  module.base = base;
  module.end = std::max(module.end, pointer->address + 1);
}

void CrashReader::read_dump(const DumpLine& line) {
  std::string_view values = line.values;
  const bool is_stack = stack_pointer_ && line.address - *stack_pointer_ < kMaxStackSlots * kSlotBytes;
  const bool is_code = crash_.pc && line.address - *crash_.pc + kCodeWindow < 2 * kCodeWindow;
  std::string_view first = values;
  // Code comes as bytes, and on aarch64 as whole instructions.
  const uint64_t width = is_stack ? kSlotBytes : hex_word(take_word(first), 8) ? 4 : 1;
  // Newer JDKs print the same 16 bytes as text after them.
  for (uint64_t at = 0; at < 16 && (is_stack || is_code); at += width) {
    const std::optional<uint64_t> value = hex_word(take_word(values), 2 * width);
    if (!value) return;
    if (is_stack) crash_.stack_slots[(line.address + at - *stack_pointer_) / kSlotBytes] = *value;
    for (uint64_t i = 0; i < width && !is_stack; ++i) {
      crash_.code_bytes[line.address + at + i] = static_cast<uint8_t>(*value >> 8 * i);
    }
  }
}

Crash CrashReader::finish() {
  std::erase_if(mentioned_, [&](const auto& mention) { return module_of_path_.contains(mention.first); });
  const auto add_to_index = [&](size_t i) {
    if (crash_.modules[i].base) crash_.module_at_base.emplace(*crash_.modules[i].base, i);
  };
  for (size_t i = 0; i < crash_.modules.size(); ++i) add_to_index(i);
  for (auto& [path, module] : mentioned_) {
    if (module.base && crash_.module_at_base.contains(*module.base)) continue;  // the same file, by a link's name
    module.path = path;
    crash_.modules.push_back(std::move(module));
    add_to_index(crash_.modules.size() - 1);
  }
  return std::move(crash_);
}

// An earlier annotation's notes and reasons depend on the files that it found, so they are written again.
void remove_earlier_notes(std::vector<std::string>& lines) {
  std::erase_if(lines, [](const std::string& line) { return line.starts_with(kNoteMark); });
  for (std::string& line : lines) {
    const size_t reason = line.ends_with(']') ? line.rfind(kUnresolvedMark) : std::string::npos;
    if (reason != std::string::npos && parse_native_frame(PlainLine(line))) line.resize(reason);
  }
}

// "SIGSEGV (0xb) at pc=0x7f.., pid=1, tid=7" without what stands before "pc=": that may hold a timestamp.
std::string_view error_in(std::string_view text) {
  const size_t pid = text.find(", pid=");
  if (pid == std::string_view::npos || !contains(text.substr(pid), ", tid=")) return {};
  if (!contains_any(text, {") at pc=0x", "Internal Error", "Out of Memory Error"})) return {};
  return text.substr(std::min(pid, text.find("pc=0x")));
}

}  // namespace

const Module* Crash::module_at(uint64_t address) const {
  auto next = module_at_base.upper_bound(address);
  if (next == module_at_base.begin()) return nullptr;
  const Module& module = modules[(--next)->second];
  return address < module.end ? &module : nullptr;
}

Result<Log> read_log(std::string_view bytes) {
  if (bytes.empty()) return Error{"is empty; give it an hs_err_pidN.log"};
  if (bytes.starts_with("\x1f\x8b")) return Error{"is compressed; write zcat FILE | hotseam crash"};
  Result<std::vector<std::string>> lines = decode_lines(bytes);
  if (!lines) return lines.error();
  Log log{.lines = std::move(*lines)};
  remove_earlier_notes(log.lines);

  // The last line may stop in the middle of a number or a path. Our guesses can follow it.
  size_t last = log.lines.size();
  while (last > 0 && contains(log.lines[--last], kGuessMark)) continue;

  CrashReader reader;
  size_t earlier_frames = 0;
  for (size_t number = 0; number < log.lines.size(); ++number) {
    const PlainLine line(log.lines[number]);
    if (contains(line.text(), kNoteMark)) continue;
    if (const std::string_view error = error_in(line.text()); !error.empty()) {
      if (!reader.continues_with(error)) {
        earlier_frames += reader.frame_count();
        log.crashes.push_back(std::exchange(reader, {}).finish());
      }
      reader.read_error(error, line.text());
    }
    reader.read(number, log.lines[number], line, number == last);
    if (log.crashes.size() == kMaxCrashes || earlier_frames + reader.frame_count() > kMaxFrames) {
      return Error{"has more than the limit of " + std::to_string(kMaxCrashes) + " crashes or " +
                   std::to_string(kMaxFrames) + " native frames; cut one crash out of it"};
    }
  }
  if (log.crashes.empty() && !reader.is_recognized()) {
    if (std::any_of(log.lines.begin(), log.lines.end(),
                    [](const std::string& line) { return line.find('\0') != std::string::npos; })) {
      return Error{
          "is not text in UTF-8, or in UTF-16 with a byte order mark; give the hs_err_pidN.log that the JVM wrote, or "
          "save it as UTF-8"};
    }
    return Error{
        "is not an hs_err log: it has neither the JVM's fatal error banner nor a frame such as "
        "'V  [libjvm.so+0x1234]'; give it the hs_err_pidN.log that the JVM wrote"};
  }
  log.crashes.push_back(reader.finish());
  return log;
}

}  // namespace hotseam::hs_err
