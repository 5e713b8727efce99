// Says what an object is, and lists one level of its fields or its first elements.
#pragma once

#include "hotspot/deopt/tagged_lines.hpp"
#include "hotspot/heap/java_heap.hpp"

namespace hotseam::hotspot {

template <Memory M>
TaggedLines<M>& operator<<(TaggedLines<M>& out, const HeapObject& object) {
  if (object.state == HeapObject::State::null) return out << "null";
  if (object.state == HeapObject::State::stale) return out << "<not null; the collector may have moved it>";
  if (object.state == HeapObject::State::unreadable) return out << "<unreadable>";
  out << object.class_name;
  return object.length < 0 ? out : out << " length=" << object.length;
}

template <Memory M>
class ObjectLines {
 public:
  ObjectLines(const M& memory, const ValueLayout& layout, const JavaHeap<M>& heap, TaggedLines<M>& out)
      : memory_(memory), classes_(layout.classes), heap_(heap), out_(out) {}

  void write_contents(const HeapObject& object) {
    Reads in(memory_);
    object.length < 0 ? write_fields(in, object) : write_elements(in, object);
    if (!in.ok()) (out_ << "o - The rest is unreadable").end_line();
  }

 private:
  void write_fields(Reads<M>& in, const HeapObject& object) {
    constexpr int kMostSuperclasses = 1024;
    const uint32_t size = ClassView(in, classes_, object.klass).instance_size();
    Address holder = object.klass;
    for (int depth = 0; holder != 0 && in.ok() && !out_.is_full(); ++depth) {
      if (depth == kMostSuperclasses) return in.fail();
      const ClassView view(in, classes_, holder);
      view.for_each_field([&](const Field& field) {
        if (field.is_static || field.is_injected || out_.is_full()) return;
        const char type = in.template get<char>(field.descriptor.address);
        if (uint64_t{field.offset} + heap_.format().size_of(type) > size) return in.fail();
        out_ << "o - Field " << field.name;
        write_value(object.address + field.offset, type);
        if (depth > 0) out_ << " from=" << view.name();
        out_.end_line();
      });
      holder = view.super();
    }
  }

  void write_elements(Reads<M>& in, const HeapObject& array) {
    constexpr int32_t kMostElements = 8;
    const char type = in.template get<char>(array.class_name.address + 1);
    for (int32_t i = 0; i < std::min(array.length, kMostElements) && in.ok(); ++i) {
      out_ << "o - Element " << i;
      write_value(array.elements + i * heap_.format().size_of(type), type);
      out_.end_line();
    }
    if (array.length > kMostElements) (out_ << "o - And " << array.length - kMostElements << " more").end_line();
  }

  void write_value(Address place, char type) {
    out_ << " (" << type_name(type) << "): ";
    if (type == 'L' || type == '[') {
      out_ << heap_.referent_of(place);
    } else if (const std::optional<uint64_t> bits = heap_.primitive_at(place, type)) {
      out_ << JavaText(type, *bits);
    } else {
      out_ << "<unreadable>";
    }
  }

  const M& memory_;
  const ClassMetadata& classes_;
  const JavaHeap<M>& heap_;
  TaggedLines<M>& out_;
};

}  // namespace hotseam::hotspot
