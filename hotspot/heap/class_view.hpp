// A class's fields and oop maps. Nothing here allocates, and every loop is bounded.
#pragma once

#include "hotspot/layout/class_metadata.hpp"
#include "hotspot/layout/unsigned5.hpp"

namespace hotseam::hotspot {

struct Field {
  TextRef name;
  TextRef descriptor;
  uint32_t offset = 0;  // for a static field, in the class's java.lang.Class object
  bool is_static = false;
  bool is_injected = false;  // by the JVM; the class file does not have it
};

// References that lie side by side, and that the collector scans.
struct OopMap {
  uint32_t offset = 0;
  uint32_t count = 0;
};

// A class in the JVM's metaspace, or what only looks like one. The caller checks `in` after use.
template <Memory M>
class ClassView {
 public:
  ClassView(Reads<M>& in, const ClassMetadata& metadata, Address address) : in_(in), at_(metadata), class_(address) {}

  TextRef name() const { return symbol(in_.word(class_ + at_.name)); }
  // These three are 0 if there is none.
  Address super() const { return in_.word(class_ + at_.super); }
  Address first_subclass() const { return in_.word(class_ + at_.first_subclass); }
  Address next_sibling() const { return in_.word(class_ + at_.next_sibling); }

  bool is_array() const { return in_.i32(class_ + at_.layout_helper) < 0; }
  bool is_interface() const { return (in_.u16(class_ + at_.access_flags) & kInterface) != 0; }

  // In bytes. This and what follows fail for an array class.
  uint32_t instance_size() const {
    if (is_array()) in_.fail();
    // The lowest bits are flags.
    return in_.u32(class_ + at_.layout_helper) & ~uint32_t{7};
  }

  // The class's own fields, without those that it inherits.
  template <class Visitor>
  void for_each_field(Visitor visit) const {
    if (is_array()) return in_.fail();
    const Address array = in_.word(class_ + at_.fields);
    const uint32_t length = in_.u32(array);
    if (at_.fields_are_stream) return visit_stream(array + at_.array_data, length, visit);
    visit_slots(array + at_.array_data, length, visit);
  }

  // These cover inherited fields too.
  template <class Visitor>
  void for_each_oop_map(Visitor visit) const {
    const uint32_t count = in_.u32(class_ + at_.oop_maps_size);
    if (is_array() || count > kMostFields) return in_.fail();
    const Address tables = Address{in_.u32(class_ + at_.vtable_size)} + in_.u32(class_ + at_.itable_size);
    for (uint32_t i = 0; i < count; ++i) {
      const Address entry = class_ + at_.vtable + (tables + i) * kWord;
      const OopMap map{in_.u32(entry), in_.u32(entry + 4)};
      if (!in_.ok()) return;
      visit(map);
    }
  }

 private:
  static constexpr uint32_t kMostFields = (1 << 16) + 64;  // those of a class file, and injected ones
  static constexpr uint32_t kStatic = 0x8;
  static constexpr uint32_t kInterface = 0x200;

  // A field is: access flags, name, descriptor, initial value, and a tagged offset in two halves. After the last
  // field comes one slot for each that has a generic signature.
  template <class Visitor>
  void visit_slots(Address data, uint32_t length, Visitor& visit) const {
    constexpr uint32_t kSlots = 6;
    constexpr uint32_t kInjected = 0x400;
    constexpr uint32_t kGeneric = 0x800;
    constexpr int kTagBits = 2;
    if (length > kMostFields * (kSlots + 1)) return in_.fail();
    for (uint32_t slot = 0; slot + kSlots <= length && in_.ok(); slot += kSlots) {
      const Address entry = data + slot * 2;
      const uint32_t access = in_.u16(entry);
      if ((access & kGeneric) != 0) --length;
      const uint32_t offset = (in_.u16(entry + 8) | uint32_t{in_.u16(entry + 10)} << 16) >> kTagBits;
      const Field found = field(in_.u16(entry + 2), in_.u16(entry + 4), offset, access, (access & kInjected) != 0);
      if (in_.ok()) visit(found);
    }
  }

  // Two counts, of declared and injected fields. Then a field is: name, descriptor, offset, access flags, the JVM's
  // own flags, and one more number for each of three of those.
  template <class Visitor>
  void visit_stream(Address data, uint32_t length, Visitor& visit) const {
    constexpr uint32_t kInitialized = 1;
    constexpr uint32_t kInjected = 2;
    constexpr uint32_t kGeneric = 4;
    constexpr uint32_t kContended = 16;
    constexpr uint32_t kFewestBytes = 5;
    Unsigned5Stream stream(in_, data, 1);
    uint64_t count = stream.next();
    count += stream.next();
    if (count > kMostFields || count * kFewestBytes > length) return in_.fail();
    for (; count > 0 && in_.ok(); --count) {
      const uint32_t name = stream.next();
      const uint32_t descriptor = stream.next();
      const uint32_t offset = stream.next();
      const uint32_t access = stream.next();
      const uint32_t flags = stream.next();
      for (const uint32_t flag : {kInitialized, kGeneric, kContended}) {
        if ((flags & flag) != 0) stream.next();
      }
      const Field found = field(name, descriptor, offset, access, (flags & kInjected) != 0);
      if (in_.ok()) visit(found);
    }
  }

  Field field(uint32_t name, uint32_t descriptor, uint32_t offset, uint32_t access, bool is_injected) const {
    const Address pool = in_.word(class_ + at_.constants);
    const Address symbols = is_injected ? at_.vm_symbols : pool + at_.pool_entries;
    const uint32_t count = is_injected ? at_.vm_symbol_count : in_.u32(pool + at_.pool_length);
    const auto text = [&](uint32_t index) {
      if (index == 0 || index >= count) in_.fail();
      return in_.ok() ? symbol(in_.word(symbols + index * kWord)) : TextRef{};
    };
    return {text(name), text(descriptor), offset, (access & kStatic) != 0, is_injected};
  }

  TextRef symbol(Address address) const { return {address + at_.symbol_body, in_.u16(address + at_.symbol_length)}; }

  Reads<M>& in_;
  const ClassMetadata& at_;
  Address class_;
};

// Visits the address of every loaded class but arrays, of every loader, by following the tree of subclasses.
template <Memory M, class Visitor>
void for_each_class(Reads<M>& in, const ClassMetadata& metadata, Visitor visit) {
  constexpr int kMostSteps = 1 << 22;
  Address address = in.word(metadata.object_class);
  bool is_returning = false;  // from its subclasses
  for (int step = 0; address != 0 && in.ok(); ++step) {
    if (step == kMostSteps) return in.fail();
    const ClassView view(in, metadata, address);
    if (!is_returning && !view.is_array() && in.ok()) {
      visit(address);
      if (const Address subclass = view.first_subclass()) {
        address = subclass;
        continue;
      }
    }
    const Address sibling = view.next_sibling();
    is_returning = sibling == 0;
    address = is_returning ? view.super() : sibling;
  }
}

}  // namespace hotseam::hotspot
