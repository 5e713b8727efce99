// Where this JVM keeps what it knows of classes. It is apart from VmLayout, because profiling needs none of it.
#pragma once

#include "hotspot/layout/vm_layout.hpp"
#include "hotspot/layout/vm_structs.hpp"

namespace hotseam::hotspot {

struct ClassMetadata {
  Address object_class = 0;  // points to the class java.lang.Object
  Address vm_symbols = 0;    // an array, with the names and types of injected fields
  uint32_t vm_symbol_count = 0;

  Offset name = 0;
  Offset super = 0;
  Offset first_subclass = 0;
  Offset next_sibling = 0;
  Offset access_flags = 0;
  Offset layout_helper = 0;
  Offset constants = 0;
  Offset fields = 0;
  bool fields_are_stream = false;  // UNSIGNED5 numbers, and before JDK 21 six 16-bit slots a field

  // The vtable, the itable and the oop maps follow the class in this order. Their sizes are in words.
  Offset vtable = 0;
  Offset vtable_size = 0;
  Offset itable_size = 0;
  Offset oop_maps_size = 0;

  Offset array_data = 0;
  Offset pool_length = 0;
  Offset pool_entries = 0;
  Offset symbol_length = 0;
  Offset symbol_body = 0;

  VmLayout::Flags flags;
};

// Fails with the name of the first field that this JVM lacks.
Result<ClassMetadata> read_class_metadata(const VmStructs& structs);

// What the JVM's flags make of every object. Sizes are in bytes.
struct ObjectFormat {
  static constexpr uint32_t kMarkSize = 8;

  uint32_t reference_size = 8;
  uint32_t class_pointer_size = 8;  // 0 with compact headers, where it is a part of the mark word

  uint32_t header_size() const { return kMarkSize + class_pointer_size; }

  // Of a field whose type descriptor starts with this letter, or 0 if none does.
  uint32_t size_of(char type) const {
    if (type == 'L' || type == '[') return reference_size;
    if (type == 'J' || type == 'D') return 8;
    if (type == 'I' || type == 'F') return 4;
    if (type == 'S' || type == 'C') return 2;
    return type == 'B' || type == 'Z' ? 1 : 0;
  }
};

template <Memory M>
std::optional<ObjectFormat> read_object_format(const M& memory, const VmLayout::Flags& flags) {
  constexpr uint64_t kMostFlags = 1 << 14;
  Reads in(memory);
  const uint64_t count = in.word(flags.count);
  const Address table = in.word(flags.table);
  if (count == 0 || count > kMostFlags) return std::nullopt;

  ObjectFormat format;
  bool is_compact = false;
  for (uint64_t i = 0; i < count && in.ok(); ++i) {
    const Address flag = table + i * flags.size;
    const Address name = in.word(flag + flags.name);
    if (name == 0 || in.u8(name) != 'U') continue;
    const auto is_set = [&](std::string_view wanted) {
      const auto size = static_cast<uint32_t>(wanted.size());
      return in.equals({name, size}, wanted) && in.u8(name + size) == 0 && in.u8(in.word(flag + flags.value)) != 0;
    };
    if (is_set("UseCompressedOops")) format.reference_size = 4;
    if (is_set("UseCompressedClassPointers")) format.class_pointer_size = 4;
    if (is_set("UseCompactObjectHeaders")) is_compact = true;
  }
  if (is_compact) format.class_pointer_size = 0;
  return in.ok() ? std::optional(format) : std::nullopt;
}

}  // namespace hotseam::hotspot
