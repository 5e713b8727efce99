// The vframeArray, in which the JVM has gathered the values of the frames that it is about to build. Parts of it are
// not exported, so it counts only as far as it agrees with the compiled method's own scopes.
#pragma once

#include "hotspot/code/method_tables.hpp"
#include "hotspot/code/nmethod.hpp"
#include "hotspot/deopt/scope_values.hpp"

namespace hotseam::hotspot {

struct StackValue {
  // The JVM's BasicTypes. An int stands for every primitive.
  enum Type : uint8_t { kPrimitive = 10, kObject = 12, kDead = 19 };

  uint8_t type = kDead;
  uint64_t bits = 0;
};

// The locals, expressions or monitors of a frame.
struct ValueList {
  Address values = 0;
  uint32_t size = 0;
  uint32_t scope_values = 0;  // an offset for ScopeValues
};

struct RebuiltFrame {
  uint32_t number = 0;  // 0 for the innermost
  Address method = 0;
  int32_t bci = 0;  // -1 before a synchronized method has its lock
  ValueList locals;
  ValueList expressions;
  ValueList monitors;
};

template <Memory M>
class VframeArray {
 public:
  VframeArray(const M& memory, const ValueLayout& layout, Address thread, Address nmethod, Address pc)
      : in_(memory),
        at_(layout),
        nmethod_(memory, layout.vm, nmethod),
        pc_desc_(nmethod_.pc_desc_for(unwind::CodeAddress::returning_to(pc))),
        scopes_(layout.vm.nmethod.scopes.in_blob(in_, nmethod)),
        array_(in_.word(thread + layout.vm.deoptimizing.array)) {}

  bool ok() const { return in_.ok(); }

  // Nothing else may be used unless this holds.
  bool agrees_with_scopes() {
    if (!pc_desc_.is_exact) return false;
    for_each_frame([&](const RebuiltFrame& frame) {
      // A frame that an exception is leaving may have no locals.
      if (frame.locals.size != 0 && frame.locals.size != MethodTables(in_, at_, frame.method).max_locals()) in_.fail();
      check_values(frame.locals);
      check_values(frame.expressions);
      ScopeValues monitors = scope_values(frame.monitors);
      if (monitors.size() != frame.monitors.size) in_.fail();
      for (uint32_t i = 0; i < frame.monitors.size && in_.ok(); ++i) {
        if (!monitors.next_monitor().owner.is_object() || locked_object(frame, i) % kWord != 0) in_.fail();
      }
    });
    return in_.ok();
  }

  template <class Visitor>
  void for_each_frame(Visitor visit) {
    constexpr uint32_t kMostFrames = 1024;
    const uint32_t count = in_.u32(array_ + at_.vm.deoptimizing.frame_count);
    if (count > kMostFrames) return in_.fail();
    uint32_t offset = pc_desc_.scope;
    for (uint32_t number = 0; number < count && in_.ok(); ++number) {
      const Scope scope = nmethod_.scope_at(offset);
      const Address element = array_ + at_.frames.elements + number * at_.frames.element_size;
      const Address method = element + at_.frames.method;
      if (!nmethod_.ok() || in_.word(method) != scope.method || in_.i32(element + at_.frames.bci) != scope.bci) {
        return in_.fail();
      }
      Unsigned5Stream lists(in_, scope.lists, at_.vm.excluded_bytes);
      const RebuiltFrame frame{number,
                               scope.method,
                               scope.bci,
                               collection(in_.word(method + 2 * kWord), lists.next()),
                               collection(in_.word(method + 3 * kWord), lists.next()),
                               monitor_chunk(in_.word(method + kWord), lists.next())};
      if (in_.ok()) visit(frame);
      offset = scope.caller;
    }
    if (offset != 0) in_.fail();
  }

  ScopeValues<M> scope_values(const ValueList& list) { return {in_, at_, scopes_, list.scope_values}; }

  // Dead past the end of the list.
  StackValue value(const ValueList& list, uint32_t index) {
    if (index >= list.size) return {};
    const Address address = in_.word(list.values + index * kWord);
    return {in_.u8(address), in_.word(address + kWord)};
  }

  Address locked_object(const RebuiltFrame& frame, uint32_t index) {
    return in_.word(frame.monitors.values + Address{index} * at_.frames.lock_size + at_.frames.lock_object);
  }

  // For a replaced object: whether it may have been a real one all the same.
  bool may_be_real(const ScopeValue& object) const {
    if (!at_.scopes.has_merges) return false;
    Reads in = in_;
    ScopeValues objects(in, at_, scopes_, in.u32(pc_desc_.address + at_.scopes.pc_desc_objects));
    return objects.has_merge(object.object_id) || !in.ok();
  }

 private:
  // A StackValueCollection points to a GrowableArray.
  ValueList collection(Address address, uint32_t scope_values) {
    const Address array = in_.word(address);
    return {in_.word(array + at_.vm.code_cache.array_data), in_.u32(array + at_.vm.code_cache.array_length),
            scope_values};
  }

  ValueList monitor_chunk(Address address, uint32_t scope_values) {
    if (address == 0) return {0, 0, scope_values};
    return {in_.word(address + kWord), in_.u32(address), scope_values};
  }

  void check_values(const ValueList& list) {
    ScopeValues expected = scope_values(list);
    if (expected.size() != list.size) in_.fail();
    for (uint32_t i = 0; i < list.size && in_.ok(); ++i) {
      const ScopeValue said = expected.next();
      const uint8_t type = value(list, i).type;
      // A debugger may have set a dead local.
      const bool is_dead = said.kind == ScopeValue::Kind::dead;
      const bool agrees = type == StackValue::kObject      ? is_dead || said.is_object()
                          : type == StackValue::kPrimitive ? !said.is_object()
                                                           : type == StackValue::kDead && is_dead;
      if (!agrees) in_.fail();
    }
  }

  Reads<M> in_;
  const ValueLayout& at_;
  NmethodView<M> nmethod_;
  PcDescMatch pc_desc_;
  Address scopes_;
  Address array_;
};

}  // namespace hotseam::hotspot
