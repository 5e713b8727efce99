#include "symbols/elf/go_table.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "base/byte_reader.hpp"
#include "symbols/common/address_ranges.hpp"

namespace hotseam::symbols {
namespace {

constexpr uint32_t kGoMagicOf1_18 = 0xfffffff0;
constexpr uint32_t kGoMagicOf1_20 = 0xfffffff1;
constexpr uint32_t kGoNothing = UINT32_MAX;

struct GoHeader {
  uint32_t magic;
  uint16_t zero;
  uint8_t instruction_size;
  uint8_t pointer_size;
  uint64_t function_count;
  uint64_t file_count;
  uint64_t unused;
  // These count from the header.
  uint64_t names;
  uint64_t unit_files;
  uint64_t file_names;
  uint64_t programs;
  uint64_t functions;

  bool is_valid(uint64_t room) const {
    const std::array order{uint64_t{sizeof *this}, names, unit_files, file_names, programs, functions, room};
    return (magic == kGoMagicOf1_18 || magic == kGoMagicOf1_20) && zero == 0 && pointer_size == sizeof(uint64_t) &&
           std::is_sorted(order.begin(), order.end()) && function_count < (room - functions) / sizeof(uint64_t);
  }
};

// Zero if it lies outside.
template <class T>
T item_at(std::string_view bytes, uint64_t index) {
  ByteReader reader(bytes);
  reader.bytes(index * sizeof(T));
  return reader.fixed<T>();
}

bool is_loaded_data(const Section& section) {
  return (section.header.sh_flags & SHF_ALLOC) != 0 && section.header.sh_type == SHT_PROGBITS && !section.is_code();
}

// From the address to the end of its section.
std::string_view data_at(const ElfFile& file, uint64_t address) {
  for (const Section& section : file.sections()) {
    const uint64_t offset = address - section.header.sh_addr;
    if (is_loaded_data(section) && offset < section.bytes.size()) return section.bytes.substr(offset);
  }
  return {};
}

// Visits each aligned word of the file's data until `is_wanted` takes one, and gives its address.
template <class IsWanted>
std::optional<uint64_t> find_word(const ElfFile& file, IsWanted is_wanted) {
  for (const Section& section : file.sections()) {
    for (uint64_t index = 0; is_loaded_data(section) && index < section.bytes.size() / sizeof(uint64_t); ++index) {
      const uint64_t address = section.header.sh_addr + index * sizeof(uint64_t);
      if (is_wanted(address, item_at<uint64_t>(section.bytes, index))) return address;
    }
  }
  return std::nullopt;
}

// By their addresses. Some linkers leave 0 in the file where the loader is to put a pointer.
std::unordered_map<uint64_t, uint64_t> relocated_pointers(const ElfFile& file) {
  std::unordered_map<uint64_t, uint64_t> pointers;
  for (const Section& section : file.sections()) {
    for (ByteReader reader(section.bytes); section.header.sh_type == SHT_RELA && reader.remaining() > 0;) {
      const auto relocation = reader.fixed<Elf64_Rela>();
      if (ELF64_R_SYM(relocation.r_info) == 0) pointers.emplace(relocation.r_offset, relocation.r_addend);
    }
  }
  return pointers;
}

}  // namespace

struct GoTable::Function {
  uint32_t name = 0;
  uint32_t first_file = 0;  // of its unit, in `unit_files_`
  // These three are places in `programs_`, or 0.
  uint32_t files = 0;
  uint32_t lines = 0;
  uint32_t inlined_call_numbers = 0;
  uint32_t inlined_calls = kGoNothing;  // from `function_data_`
};

// In a library the table has no section of its own, so it is searched for.
std::optional<GoTable> GoTable::of(const ElfFile& binary) {
  if (binary.section(".go.buildinfo").bytes.empty()) return std::nullopt;
  std::optional<GoTable> table;
  const auto found = find_word(binary, [&](uint64_t address, uint64_t word) {
    if ((static_cast<uint32_t>(word) | 1) != kGoMagicOf1_20) return false;
    const std::string_view bytes = data_at(binary, address);
    if (!item_at<GoHeader>(bytes, 0).is_valid(bytes.size())) return false;
    table = GoTable(binary, bytes);
    return table->read_module_data(address);
  });
  return found ? table : std::nullopt;
}

GoTable::GoTable(const ElfFile& binary, std::string_view table) : binary_(&binary) {
  const auto header = item_at<GoHeader>(table, 0);
  is_before_1_20_ = header.magic == kGoMagicOf1_18;
  instruction_size_ = header.instruction_size;
  function_count_ = header.function_count;
  names_ = table.substr(header.names, header.unit_files - header.names);
  unit_files_ = table.substr(header.unit_files, header.file_names - header.unit_files);
  file_names_ = table.substr(header.file_names, header.programs - header.file_names);
  programs_ = table.substr(header.programs, header.functions - header.programs);
  functions_ = table.substr(header.functions);
}

// The runtime's record of the module begins with pointers to the table and to its names.
bool GoTable::read_module_data(uint64_t table_address) {
  constexpr uint64_t kTextWord = 22;
  // Releases put new fields before this one, so each of these places is tried.
  constexpr uint64_t kFirstFunctionDataWord = 38;
  constexpr uint64_t kLastFunctionDataWord = 48;
  const std::unordered_map<uint64_t, uint64_t> relocated = relocated_pointers(*binary_);
  const auto word_at = [&](uint64_t record, uint64_t index) {
    const uint64_t address = record + index * sizeof(uint64_t);
    const auto pointer = relocated.find(address);
    return pointer != relocated.end() ? pointer->second : item_at<uint64_t>(data_at(*binary_, address), 0);
  };
  const uint64_t names_address = table_address + item_at<GoHeader>(data_at(*binary_, table_address), 0).names;
  const auto record = find_word(*binary_, [&](uint64_t address, uint64_t word) {
    const bool may_be_it = word == table_address || (word == 0 && relocated.contains(address));
    return may_be_it && word_at(address, 0) == table_address && word_at(address, 1) == names_address;
  });
  if (!record) return false;
  text_start_ = word_at(*record, kTextWord);
  for (uint64_t index = kFirstFunctionDataWord; index <= kLastFunctionDataWord; ++index) {
    function_data_ = word_at(*record, index);
    if (has_valid_inlined_calls()) break;
    function_data_ = 0;
  }
  return binary_->is_code(text_start_);
}

// Every Go binary has the runtime, and that has hundreds of functions with inlined calls.
bool GoTable::has_valid_inlined_calls() const {
  constexpr size_t kEnoughCalls = 50;
  constexpr uint64_t kStep = 16;
  constexpr uint64_t kMostBytes = 4096;
  size_t calls = 0;
  for (uint64_t index = 0; function_data_ != 0 && index < function_count_ && calls < kEnoughCalls; ++index) {
    const Function tried = function(index);
    const uint64_t size = std::min<uint64_t>(entry_of(index + 1) - entry_of(index), kMostBytes);
    for (uint64_t offset = 0; tried.inlined_calls != kGoNothing && offset < size; offset += kStep) {
      const auto chain = chain_at(tried, offset);
      if (!chain) return false;
      calls += chain->size() - 1;
    }
  }
  return calls >= kEnoughCalls;
}

uint32_t GoTable::entry_of(uint64_t index) const {
  return item_at<uint32_t>(functions_, 2 * index);
}

// The record is nine words, the first line from 1.20 on, and a word whose last byte counts the function's data. Then
// come the places of its programs and those of its data.
GoTable::Function GoTable::function(uint64_t index) const {
  constexpr uint32_t kInlinedCallsProgram = 2;
  constexpr uint32_t kInlinedCallsData = 3;
  const uint64_t start = item_at<uint32_t>(functions_, 2 * index + 1) / sizeof(uint32_t);
  const auto word = [&](uint64_t number) { return item_at<uint32_t>(functions_, start + number); };
  const uint64_t lists = is_before_1_20_ ? 10 : 11;
  const uint32_t program_count = word(7);
  const uint32_t data_count = word(lists - 1) >> 24;
  Function found{.name = word(1), .first_file = word(8), .files = word(5), .lines = word(6)};
  if (program_count > kInlinedCallsProgram && data_count > kInlinedCallsData) {
    found.inlined_call_numbers = word(lists + kInlinedCallsProgram);
    found.inlined_calls = word(lists + program_count + kInlinedCallsData);
  }
  return found;
}

// A program is pairs of a change of the value, which starts at -1, and the length of code that has that value.
std::optional<int32_t> GoTable::value_at(uint32_t program, uint64_t offset) const {
  if (program == 0) return std::nullopt;
  ByteReader reader(programs_);
  reader.bytes(program);
  uint32_t value = UINT32_MAX;
  for (uint64_t end = 0;;) {
    const auto change = static_cast<uint32_t>(reader.uleb128());
    if (!reader.ok() || (change == 0 && end != 0)) return std::nullopt;
    value += (change & 1) != 0 ? ~(change >> 1) : change >> 1;
    end += reader.uleb128() * instruction_size_;
    if (offset < end) return static_cast<int32_t>(value);
  }
}

Frame GoTable::place_at(const Function& function, uint64_t offset) const {
  const int32_t file = value_at(function.files, offset).value_or(-1);
  const int32_t line = value_at(function.lines, offset).value_or(-1);
  if (file < 0 || line < 0) return {};
  const auto name = item_at<uint32_t>(unit_files_, uint64_t{function.first_file} + static_cast<uint32_t>(file));
  return {.file = std::string(string_at(file_names_, name)), .line = static_cast<uint32_t>(line)};
}

// Nothing if the inlined calls make no sense. Each has a name, and an address in its caller that has the call's line.
std::optional<std::vector<Frame>> GoTable::chain_at(const Function& function, uint64_t offset) const {
  constexpr size_t kDeepest = 256;
  const uint64_t words = is_before_1_20_ ? 5 : 4;
  const uint64_t name_word = is_before_1_20_ ? 3 : 1;
  const bool has_calls = function_data_ != 0 && function.inlined_calls != kGoNothing;
  const std::string_view calls = has_calls ? data_at(*binary_, function_data_ + function.inlined_calls) : "";
  std::vector<Frame> frames;
  while (frames.size() < kDeepest) {
    frames.push_back(place_at(function, offset));
    const int32_t call = has_calls ? value_at(function.inlined_call_numbers, offset).value_or(-1) : -1;
    const uint64_t at = static_cast<uint32_t>(call) * words + name_word;
    const uint32_t name = call < 0 ? function.name : item_at<uint32_t>(calls, at);
    frames.back().function = string_at(names_, name);
    if (frames.back().function.empty() || (name != 0 && names_[name - 1] != '\0')) break;
    if (call < 0) return frames;
    if (at + 1 >= calls.size() / sizeof(uint32_t)) break;
    offset = item_at<uint32_t>(calls, at + 1);
    if (!value_at(function.lines, offset)) break;
  }
  return std::nullopt;
}

std::vector<Frame> GoTable::frames_at(uint64_t address) const {
  const uint64_t in_text = address - text_start_;
  // One more entry tells where the last function ends.
  const uint64_t after = first_index_where(function_count_ + 1, [&](uint64_t i) { return entry_of(i) > in_text; });
  if (after == 0 || after > function_count_) return {};
  const Function found = function(after - 1);
  const uint64_t offset = in_text - entry_of(after - 1);
  // The padding between functions has no line.
  if (!value_at(found.lines, offset)) return {};
  return chain_at(found, offset).value_or(std::vector<Frame>());
}

}  // namespace hotseam::symbols
