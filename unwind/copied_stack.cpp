#include "unwind/common/copied_stack.hpp"

#include <libunwind.h>

#include <cstring>
#include <functional>

#include "unwind/common/elf_image.hpp"
#include "unwind/rule_finder.hpp"

// Exported for remote unwinders such as perf's, but declared in no installed header.
extern "C" int UNW_OBJ(dwarf_search_unwind_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t*, unw_proc_info_t*, int,
                                                  void*);

namespace hotseam::unwind {
namespace {

// The process at the moment of the copy, as libunwind's accessors and as a Memory.
struct Target {
  const StackSnapshot& start;
  std::string_view stack;
  std::span<const MappedFile> files;
  std::function<const ElfImage*(const MappedFile&)> image_of;
  bool read_past_the_copy = false;
  // libunwind 1.6 refuses the instruction that tells of a signed return address. A copy has no signatures, so it is
  // shown a no-op in these places.
  std::vector<Address> signing_instructions{};

  const MappedFile* file_at(Address address) const {
    // A library may lie in a hole of another.
    const MappedFile* inner = nullptr;
    for (const MappedFile& file : files) {
      if (file.range.contains(address) && (inner == nullptr || file.range.start > inner->range.start)) inner = &file;
    }
    return inner;
  }

  bool copy(Address address, void* buffer, size_t size) const {
    const Address offset = address - start.copied_from;
    if (offset < stack.size() && size <= stack.size() - offset) {
      std::memcpy(buffer, stack.data() + offset, size);
      return true;
    }
    const MappedFile* file = file_at(address);
    const ElfImage* image = file != nullptr ? image_of(*file) : nullptr;
    return image != nullptr && image->copy(address - file->bias, buffer, size);
  }

  template <class T>
  bool read(Address address, T& value) const {
    return copy(address, &value, sizeof value);
  }

  Address eh_frame_hdr_for(Address pc) const {
    const MappedFile* file = file_at(pc);
    const ElfImage* image = file != nullptr ? image_of(*file) : nullptr;
    return image != nullptr && image->eh_frame_hdr() != 0 ? file->bias + image->eh_frame_hdr() : 0;
  }
};

int find_proc_info(unw_addr_space_t space, unw_word_t pc, unw_proc_info_t* info, int need_unwind_info, void* argument) {
  const auto& target = *static_cast<Target*>(argument);
  const Address header = target.eh_frame_hdr_for(pc);
  const std::optional<SearchTable> table = search_table_of(target, header);
  if (!table) return -UNW_ENOINFO;
  unw_dyn_info_t index{};
  index.start_ip = target.file_at(pc)->range.start;
  index.end_ip = target.file_at(pc)->range.end;
  index.format = UNW_INFO_FORMAT_REMOTE_TABLE;
  index.u.rti.segbase = header;
  index.u.rti.table_data = table->entries;
  index.u.rti.table_len = table->count;  // in words, and an entry is one
  return UNW_OBJ(dwarf_search_unwind_table)(space, pc, &index, info, need_unwind_info, argument);
}

int access_memory(unw_addr_space_t, unw_word_t address, unw_word_t* value, int write, void* argument) {
  constexpr Address kLargestFrame = 1 << 20;
  auto& target = *static_cast<Target*>(argument);
  if (write == 0 && target.read(address, *value)) {
    for (const Address hidden : target.signing_instructions) {
      if (hidden - address < kWord) *value &= ~(uint64_t{0xff} << (hidden - address) * 8);
    }
    return 0;
  }
  target.read_past_the_copy |= address - target.start.copied_from < target.stack.size() + kLargestFrame;
  return -UNW_EINVAL;
}

int access_register(unw_addr_space_t, unw_regnum_t number, unw_word_t* value, int write, void* argument) {
  const StackSnapshot& start = static_cast<Target*>(argument)->start;
  if (write != 0 || number < 0 || number > kDwarfPc || (start.known_registers >> number & 1) == 0) return -UNW_EBADREG;
  // libunwind takes the first pc as exact.
  *value = start.registers[number] - (number == kDwarfPc && start.pc_is_return_address ? 1 : 0);
  return 0;
}

auto make_address_space() {
  unw_accessors_t accessors{};
  accessors.find_proc_info = find_proc_info;
  accessors.put_unwind_info = [](unw_addr_space_t, unw_proc_info_t*, void*) {};
  accessors.get_dyn_info_list_addr = [](unw_addr_space_t, unw_word_t*, void*) -> int { return -UNW_ENOINFO; };
  accessors.access_mem = access_memory;
  accessors.access_reg = access_register;
  accessors.access_fpreg = [](unw_addr_space_t, unw_regnum_t, unw_fpreg_t*, int, void*) -> int { return -UNW_EBADREG; };
  std::unique_ptr<unw_addr_space, decltype(&unw_destroy_addr_space)> space(unw_create_addr_space(&accessors, 0),
                                                                           unw_destroy_addr_space);
  if (space == nullptr) throw std::bad_alloc();
  return space;
}

Address register_at(unw_cursor_t& cursor, int number) {
  unw_word_t value = 0;
  return unw_get_reg(&cursor, number, &value) == 0 ? value : 0;
}

// Moves `frame` to its caller, or tells why not.
std::optional<WalkEnd> step(unw_cursor_t& cursor, Target& target, Frame& frame) {
  const Address pc = frame.pc.instruction();
  const Address table = target.eh_frame_hdr_for(pc);
  UnwindRule::Kind kind = find_unwind_rule(target, table, pc).kind;
  if (kind == RuleKind::missing && is_signal_return(target, frame.pc.value())) kind = RuleKind::signal_frame;
  target.signing_instructions.clear();
  if (const std::optional<FrameInfo> info = find_frame_info(target, table, pc)) {
    CfaMachine(target, *info, pc, {kDwarfFp, kDwarfSp}).run([&](Address at) {
      target.signing_instructions.push_back(at);
    });
  }
  if (kind == UnwindRule::Kind::outermost) return WalkEnd::whole;
  // With no information libunwind would trust fp, and skip frames unnoticed wherever that is no frame pointer.
  if (kind == UnwindRule::Kind::missing) return WalkEnd::no_unwind_rule;
  if (unw_step(&cursor) <= 0) return target.read_past_the_copy ? WalkEnd::truncated : WalkEnd::no_unwind_rule;

  const bool interrupted = kind == UnwindRule::Kind::signal_frame;
  const Address next = register_at(cursor, UNW_REG_IP);
  const Address sp = register_at(cursor, UNW_REG_SP);
  if (sp < frame.sp && !interrupted) return WalkEnd::bad_stack_pointer;
  frame = {interrupted ? CodeAddress::interrupted_at(next) : CodeAddress::returning_to(next), sp,
           register_at(cursor, kDwarfFp)};
  return std::nullopt;
}

}  // namespace

CopiedStackUnwinder::CopiedStackUnwinder() = default;
CopiedStackUnwinder::~CopiedStackUnwinder() = default;

const ElfImage* CopiedStackUnwinder::image_of(const MappedFile& file) {
  const auto [entry, is_new] = images_.try_emplace({file.path, file.build_id});
  if (is_new) entry->second = ElfImage::open(file.path, file.build_id);
  return entry->second.get();
}

UnwoundStack CopiedStackUnwinder::unwind(const StackSnapshot& start, std::string_view stack,
                                         std::span<const MappedFile> files, size_t most_frames) {
  std::vector<const ElfImage*> images(files.size());
  Target target{start, stack, files, [&](const MappedFile& file) {
                  const ElfImage*& image = images[&file - files.data()];
                  return image != nullptr ? image : image = image_of(file);
                }};
  const Address pc = start.registers[kDwarfPc];
  UnwoundStack result{.end = WalkEnd::no_unwind_rule};
  Frame& frame = result.last_caller;
  frame = {start.pc_is_return_address ? CodeAddress::returning_to(pc) : CodeAddress::interrupted_at(pc),
           start.registers[kDwarfSp], start.registers[kDwarfFp]};

  // An address space of its own, because libunwind caches by pc and the modules differ from stack to stack.
  const auto space = make_address_space();
  unw_cursor_t cursor;
  if (unw_init_remote(&cursor, space.get(), &target) != 0) return result;

  const AddressRange java_code{start.java_code_start, start.java_code_end};
  std::optional<WalkEnd> end;
  while (!end) {
    const MappedFile* file = target.file_at(frame.pc.instruction());
    if (file == nullptr) {
      end = java_code.contains(frame.pc.value()) ? WalkEnd::whole : WalkEnd::unknown_code;
    } else if (result.frames.size() == most_frames) {
      end = WalkEnd::truncated;
    } else {
      result.frames.push_back({static_cast<size_t>(file - files.data()), frame.pc, frame.sp, frame.fp});
      end = step(cursor, target, frame);
      // A first frame with Java frames beyond it is on a stack of its own, such as a coroutine's.
      if (end == WalkEnd::whole && java_code.end != 0) end = WalkEnd::no_unwind_rule;
    }
  }
  result.end = *end;
  return result;
}

}  // namespace hotseam::unwind
