// Reads objects without the collector's barriers. It is for a thread in Java state, so that no safepoint comes between.
#pragma once

#include "hotspot/heap/class_view.hpp"
#include "hotspot/layout/value_layout.hpp"

namespace hotseam::hotspot {

struct HeapObject {
  enum class State : uint8_t {
    null,
    valid,
    stale,  // ZGC has yet to update the reference, and the object may have moved
    unreadable,
  };

  State state = State::null;
  Address address = 0;
  Address klass = 0;
  TextRef class_name;
  int32_t length = -1;  // of an array
  Address elements = 0;
};

template <Memory M>
class JavaHeap {
 public:
  JavaHeap(const M& memory, const ValueLayout& layout) : memory_(memory), at_(layout) {
    const ValueLayout::Heap& heap = layout.heap;
    if (is_on(heap.compressed_oops)) format_.reference_size = 4;
    if (is_on(heap.compressed_classes)) format_.class_pointer_size = 4;
    if (is_on(heap.compact_headers)) format_.class_pointer_size = 0;
  }

  const ObjectFormat& format() const { return format_; }

  // For a plain address, as a frame's slot holds.
  HeapObject object_at(Address address) const {
    constexpr Address kForwarded = 3;
    if (address == 0) return {};
    Reads in(memory_);
    Address mark = in.word(address);
    if ((mark & kForwarded) == kForwarded && is_on(at_.heap.shenandoah)) {
      address = mark & ~kForwarded;
      mark = in.word(address);
    }
    HeapObject object{State::valid, address, class_of(in, address, mark)};
    // The first of every class's supertypes is Object, which little else in memory would pass for.
    if (address % kWord != 0 || in.word(object.klass + at_.heap.first_super) != in.word(at_.classes.object_class)) {
      return {State::unreadable};
    }
    const ClassView view(in, at_.classes, object.klass);
    object.class_name = view.name();
    if (view.is_array()) {
      object.length = in.i32(address + format_.header_size());
      // The third byte of an array class's layout helper is the size of its header.
      object.elements = address + in.u8(object.klass + at_.classes.layout_helper + 2);
      if (object.length < 0) in.fail();
    }
    return in.ok() && object.class_name.size != 0 ? object : HeapObject{State::unreadable};
  }

  // For the address of a field or of an array's element.
  HeapObject referent_of(Address field) const {
    Reads in(memory_);
    std::optional<Address> address;
    if (format_.reference_size == 4) {
      const Address narrow = in.u32(field);
      address = narrow == 0 ? 0 : widen(in, narrow, at_.vm.heap.narrow_base, at_.vm.heap.narrow_shift);
    } else {
      address = is_on(at_.heap.zgc) ? without_colour(in, in.word(field)) : in.word(field);
    }
    if (!in.ok()) return {State::unreadable};
    return address ? object_at(*address) : HeapObject{State::stale};
  }

  std::optional<uint64_t> primitive_at(Address field, char type) const {
    Reads in(memory_);
    const uint32_t size = format_.size_of(type);
    const uint64_t bits = size == 8   ? in.word(field)
                          : size == 4 ? in.u32(field)
                          : size == 2 ? in.u16(field)
                                      : in.u8(field);
    return in.ok() && size != 0 ? std::optional(bits) : std::nullopt;
  }

 private:
  using State = HeapObject::State;

  bool is_on(Address flag) const { return flag != 0 && Reads(memory_).u8(flag) != 0; }

  static Address widen(Reads<M>& in, Address narrow, Address base, Address shift) {
    return in.word(base) + (narrow << (in.u32(shift) & 63));
  }

  Address class_of(Reads<M>& in, Address object, Address mark) const {
    constexpr int kCompactClassShift = 42;
    if (format_.class_pointer_size == 8) return in.word(object + ObjectFormat::kMarkSize);
    const Address narrow =
        format_.class_pointer_size == 0 ? mark >> kCompactClassShift : in.u32(object + ObjectFormat::kMarkSize);
    return widen(in, narrow, at_.heap.class_base, at_.heap.class_shift);
  }

  // Nothing if the pointer's colour would send the JVM's own load barrier down its slow path.
  std::optional<Address> without_colour(Reads<M>& in, Address pointer) const {
    constexpr int kColourBits = 16;
    const ValueLayout::Heap& heap = at_.heap;
    const auto value = [&](ValueLayout::Heap::ZgcVariable variable) {
      return in.word(in.word(in.word(variable.globals) + variable.pointer));
    };
    if (heap.single_generation_bad_mask.globals != 0 && !is_on(heap.generational_zgc)) {
      return (pointer & value(heap.single_generation_bad_mask)) == 0 ? std::optional(pointer) : std::nullopt;
    }
    if (pointer >> kColourBits == 0) return 0;
    if ((pointer & value(heap.load_bad_mask)) != 0) return std::nullopt;
    return pointer >> (value(heap.load_shift) & 63);
  }

  const M& memory_;
  const ValueLayout& at_;
  ObjectFormat format_;
};

}  // namespace hotseam::hotspot
