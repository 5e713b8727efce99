// Writes the lines of RebuiltFrames, from any Memory.
#pragma once

#include <utility>

#include "hotspot/code/method.hpp"
#include "hotspot/deopt/object_lines.hpp"
#include "hotspot/deopt/rebuilt_frames.hpp"
#include "hotspot/deopt/slot_types.hpp"
#include "hotspot/deopt/vframe_array.hpp"

namespace hotseam::hotspot {

template <Memory M>
class FrameLines {
 public:
  FrameLines(const M& memory, const ValueLayout& layout, const RebuiltFrames::Request& request, std::span<char> room)
      : memory_(memory),
        layout_(layout),
        with_fields_(request.with_fields),
        frames_(memory, layout, request.java_thread, request.nmethod, request.pc),
        heap_(memory, layout),
        out_(memory, room, kNoRoomForValues.size() + kNoRoomForFields.size()) {}

  RebuiltFrames::Written write() {
    if (!frames_.agrees_with_scopes()) return {0, true};
    frames_.for_each_frame([&](const RebuiltFrame& frame) { write_frame(frame); });
    if (out_.is_full()) out_.add_last_words(kNoRoomForValues);
    // Fields come last, so that they take no room from values.
    if (with_fields_) {
      frames_.for_each_frame([&](const RebuiltFrame& frame) { write_objects(frame); });
      if (out_.is_full()) out_.add_last_words(kNoRoomForFields);
    }
    if (!frames_.ok()) return {0, true};
    return {out_.size(), false};
  }

 private:
  using Kind = ScopeValue::Kind;
  static constexpr std::string_view kNoRoomForValues = "v - No room for more values\n";
  static constexpr std::string_view kNoRoomForFields = "o - No room for more fields\n";

  // What is known of a slot's type without the compiler.
  struct Declared {
    char by_bytecodes;
    Variable variable;
  };

  void write_frame(const RebuiltFrame& frame) {
    if (out_.is_full()) return;
    const uint32_t bci = std::max(frame.bci, 0);
    const MethodView method(memory_, layout_.vm, frame.method);
    out_ << "vFrame " << frame.number << ": ";
    if (const std::optional<MethodNames> names = method.names()) {
      out_ << names->class_name << "." << names->name << names->signature << " bci=" << frame.bci;
      if (const uint32_t line = method.line_at(bci).value_or(0)) out_ << " line=" << line;
    } else {
      out_ << "<unreadable> bci=" << frame.bci;
    }
    out_.end_line();

    const SlotTypes types(memory_, layout_, frame.method, bci);
    Reads in(memory_);
    const MethodTables tables(in, layout_, frame.method);
    write_slots("local ", frame.locals, [&](uint32_t slot) {
      return Declared{types.local(slot), tables.variable(slot, bci)};
    });
    write_slots("expression ", frame.expressions, [&](uint32_t slot) { return Declared{types.expression(slot), {}}; });

    ScopeValues monitors = frames_.scope_values(frame.monitors);
    for (uint32_t i = 0; i < frame.monitors.size && !out_.is_full(); ++i) {
      const MonitorValue monitor = monitors.next_monitor();
      out_ << "v - Reconstructed monitor " << i << " (OBJECT): " << heap_.object_at(frames_.locked_object(frame, i));
      write_mark(monitor.owner);
      if (monitor.is_eliminated) out_ << " eliminated";
      out_.end_line();
    }
  }

  template <class DeclaredAt>
  void write_slots(std::string_view what, const ValueList& list, DeclaredAt declared_at) {
    ScopeValues scope_values = frames_.scope_values(list);
    uint32_t unread = list.size;
    const auto read = [&] { return unread == 0 ? ScopeValue{} : (--unread, scope_values.next()); };
    ScopeValue following = read();
    for (uint32_t slot = 0; slot < list.size && !out_.is_full(); ++slot) {
      const ScopeValue said = std::exchange(following, read());
      const StackValue value = frames_.value(list, slot);
      const StackValue second = frames_.value(list, slot + 1);
      const Declared declared = declared_at(slot);
      bool takes_two = false;
      out_ << "v - Reconstructed " << what << slot;
      if (value.type == StackValue::kObject) {
        out_ << " (OBJECT): " << heap_.object_at(value.bits);
      } else if (following.is_wide() && declared_at(slot + 1).by_bytecodes != kReturnAddress) {
        // A long or double is in the second of its slots.
        write_wide(second.bits, declared, following.kind);
        takes_two = true;
      } else if (value.type == StackValue::kDead) {
        out_ << " (DEAD): unused";
        takes_two = second.type == StackValue::kDead && is_wide_type(declared.variable.type);
      } else if (declared.by_bytecodes == kReturnAddress) {
        out_ << " (RETURN_ADDRESS): " << JavaText('I', value.bits);
      } else {
        write_narrow(value.bits, declared);
      }
      if (declared.variable.name.size != 0) out_ << " name=" << declared.variable.name;
      write_mark(said);
      out_.end_line();
      if (takes_two) {
        following = read();
        ++slot;
      }
    }
  }

  // The bytecodes are verified and the variable table is not, so it only refines them or stands in for them.
  static char best_type(const Declared& declared) {
    const char listed = declared.variable.type;
    const bool agrees = computed_type(listed) == computed_type(declared.by_bytecodes);
    return listed != 0 && (agrees || declared.by_bytecodes == kUnknownType) ? listed : declared.by_bytecodes;
  }

  void write_wide(uint64_t bits, const Declared& declared, Kind kind) {
    const char type = best_type(declared);
    const char compiled = kind == Kind::whole_long ? 'J' : kind == Kind::whole_double ? 'D' : type;
    if (is_wide_type(compiled) && (type == compiled || type == kUnknownType)) return write_typed(compiled, bits);
    out_ << " (LONG or DOUBLE): " << JavaText('J', bits) << " or " << JavaText('D', bits);
  }

  void write_narrow(uint64_t bits, const Declared& declared) {
    const char type = best_type(declared);
    const auto value = static_cast<int32_t>(bits);
    const bool fits = type == 'F' || (type == 'Z' && (value == 0 || value == 1)) ||
                      (type == 'B' && value == static_cast<int8_t>(value)) ||
                      (type == 'S' && value == static_cast<int16_t>(value)) ||
                      (type == 'C' && value == static_cast<uint16_t>(value));
    if (fits || computed_type(type) == 'I') return write_typed(fits ? type : 'I', bits);
    out_ << " (INT or FLOAT): " << JavaText('I', bits) << " or " << JavaText('F', bits);
  }

  void write_typed(char type, uint64_t bits) { out_ << " (" << type_name(type) << "): " << JavaText(type, bits); }

  void write_mark(const ScopeValue& value) {
    if (value.kind != Kind::replaced) return;
    out_ << (frames_.may_be_real(value) ? " possibly-scalar-replaced" : " scalar-replaced");
  }

  void write_objects(const RebuiltFrame& frame) {
    const auto write_list = [&](std::string_view what, const ValueList& list) {
      for (uint32_t slot = 0; slot < list.size; ++slot) {
        const StackValue value = frames_.value(list, slot);
        if (value.type == StackValue::kObject) write_object(frame, what, slot, value.bits);
      }
    };
    write_list(" local ", frame.locals);
    write_list(" expression ", frame.expressions);
    for (uint32_t i = 0; i < frame.monitors.size; ++i) {
      write_object(frame, " monitor ", i, frames_.locked_object(frame, i));
    }
  }

  void write_object(const RebuiltFrame& frame, std::string_view what, uint32_t slot, Address address) {
    if (out_.is_full()) return;
    const HeapObject object = heap_.object_at(address);
    if (object.state != HeapObject::State::valid) return;
    (out_ << "oFrame " << frame.number << what << slot << ": " << object).end_line();
    ObjectLines(memory_, layout_, heap_, out_).write_contents(object);
  }

  const M& memory_;
  const ValueLayout& layout_;
  bool with_fields_;
  VframeArray<M> frames_;
  JavaHeap<M> heap_;
  TaggedLines<M> out_;
};

}  // namespace hotseam::hotspot
