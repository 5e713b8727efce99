// The types of a frame's locals and expressions, from its method's signature and bytecodes. In verified code a live
// slot has the same type on every way to a bytecode, so it is enough to execute one way, on types in place of values.
#pragma once

#include "hotspot/deopt/bytecode_path.hpp"

namespace hotseam::hotspot {

// Types are a descriptor's letters, with L for arrays too, and these.
constexpr char kUnknownType = '?';
constexpr char kSecondHalf = '-';
constexpr char kReturnAddress = 'R';

constexpr bool is_wide_type(char type) {
  return type == 'J' || type == 'D';
}

// The type that bytecodes compute with.
constexpr char computed_type(char type) {
  if (type == 'Z' || type == 'B' || type == 'C' || type == 'S') return 'I';
  return type == '[' ? 'L' : type;
}

template <Memory M>
class SlotTypes {
 public:
  // The state before the bytecode at `bci`. What cannot be read or followed is unknown.
  SlotTypes(const M& memory, const ValueLayout& layout, Address method, uint32_t bci)
      : in_(memory), method_(in_, layout, method) {
    take_parameters();
    const auto caught = [&] {
      depth_ = 0;
      push('L');
    };
    const bool has_path = BytecodePath(in_, method_)
                              .follow(
                                  bci, [&](const Bytecode& code) { execute(code); }, caught);
    if (!has_path) {
      depth_ = 0;
      take_parameters();
    }
    allow_for_other_paths(has_path);
    if (in_.ok()) return;
    depth_ = 0;
    locals_.fill(kUnknownType);
  }
  SlotTypes(const SlotTypes&) = delete;

  char local(uint32_t slot) const { return slot < locals_.size() ? locals_[slot] : kUnknownType; }
  // From the bottom of the stack.
  char expression(uint32_t slot) const { return slot < depth_ ? stack_[slot] : kUnknownType; }

 private:
  static constexpr std::string_view kTypeOrder = "IJFDLIII";  // of a row of opcodes

  static uint32_t slots(char type) { return is_wide_type(type) ? 2 : 1; }

  // Visits the types of a method descriptor's parameters, and gives that of its result.
  template <class Visitor>
  char parse(TextRef descriptor, Visitor visit) {
    uint32_t at = 0;
    const auto next = [&] {
      if (at >= descriptor.size) in_.fail();
      return in_.ok() ? in_.template get<char>(descriptor.address + at++) : ')';
    };
    if (next() != '(') in_.fail();
    for (char type = next(); type != ')'; type = next()) {
      char element = type;
      while (element == '[') element = next();
      if (element == 'L') {
        while (in_.ok() && next() != ';') continue;
      }
      visit(type == '[' ? 'L' : type);
    }
    return next();
  }

  void take_parameters() {
    locals_.fill(kUnknownType);
    uint32_t declared = 0;
    parse(method_.signature(), [&](char type) { declared += slots(type); });
    uint32_t slot = method_.parameter_slots() - declared;
    if (slot > 1) return in_.fail();
    if (slot == 1) store(0, 'L');
    parse(method_.signature(), [&](char type) {
      store(slot, type);
      slot += slots(type);
    });
  }

  // A parameter that is assigned anywhere may hold any int, whatever was declared; without a path, any type.
  void allow_for_other_paths(bool has_path) {
    const Bytecodes<M> bytecodes(in_, method_.bytecodes());
    for (uint32_t bci = 0; bci < bytecodes.size() && in_.ok();) {
      const Bytecode code = bytecodes.at(bci);
      bci = code.next;
      if (!code.is_store() && code.opcode != kIinc) continue;
      set_local(code.operand, has_path ? computed_type(local(code.operand)) : kUnknownType);
      if (!has_path && code.is_store() && is_wide_type(kTypeOrder[code.opcode - kIstore])) {
        set_local(code.operand + 1, kUnknownType);
      }
    }
  }

  void set_local(uint32_t slot, char type) {
    if (slot < locals_.size()) locals_[slot] = type;
  }

  void store(uint32_t slot, char type) {
    if (is_wide_type(local(slot - 1))) set_local(slot - 1, kUnknownType);
    set_local(slot, type);
    if (is_wide_type(type)) set_local(slot + 1, kSecondHalf);
  }

  void pop(uint32_t count) {
    if (count > depth_) return in_.fail();
    depth_ -= count;
  }

  void push(char type) {
    if (type == 'V') return;
    if (depth_ + 2 > stack_.size()) return in_.fail();
    stack_[depth_++] = computed_type(type);
    if (is_wide_type(type)) stack_[depth_++] = kSecondHalf;
  }

  void replace(uint32_t count, char type) {
    pop(count);
    push(type);
  }

  // Copies the top `count` slots to below the `skipped` ones under them.
  void duplicate(uint32_t count, uint32_t skipped) {
    if (count + skipped > depth_ || depth_ + count > stack_.size()) return in_.fail();
    char* const top = stack_.data() + depth_;
    std::copy_backward(top - count - skipped, top, top + count);
    std::copy_n(top, count, top - count - skipped);
    depth_ += count;
  }

  void execute(const Bytecode& code) {
    const uint8_t op = code.opcode;
    if (op < kLdc) return push("VLIIIIIIIJJFFFDDII"[op]);
    if (op < kIload) return load_constant(code);
    if (op < kIaload) return push(kTypeOrder[op - kIload]);
    if (op < kIstore) return replace(2, kTypeOrder[op - kIaload]);
    if (op < kIastore) {
      const char type = expression(depth_ - 1) == kReturnAddress ? kReturnAddress : kTypeOrder[op - kIstore];
      store(code.operand, type);
      return pop(slots(type));
    }
    if (op < kPop) return pop(2 + slots(kTypeOrder[op - kIastore]));
    if (op < kDup) return pop(op - kPop + 1);
    if (op < kSwap) return duplicate((op - kDup) / 3 + 1, (op - kDup) % 3);
    if (op == kSwap) {
      duplicate(1, 1);
      return pop(1);
    }
    if (op < kIfeq) return compute(op);
    if (op < kGoto) return pop(op < kIfIcmpeq ? 1 : 2);
    if (op == kJsr) return push(kReturnAddress);
    if (op >= kGetstatic && op <= kPutfield) return access_field(code);
    if (op >= kInvokevirtual && op <= kInvokedynamic) return invoke(code);
    if (op == kNew) return push('L');
    if (op == kMultianewarray) return replace(code.operand, 'L');
    if (op == kNewarray || op == kAnewarray) return replace(1, 'L');
    if (op == kArraylength || op == kInstanceof) return replace(1, 'I');
    if (code.is_switch() || op >= kMonitorenter) pop(1);
  }

  void compute(uint8_t op) {
    if (op < kIneg) return pop(slots(kTypeOrder[(op - kIadd) % 4]));
    if (op < kIshl || op == kIinc) return;
    if (op < kIand) return pop(1);
    if (op < kIinc) return pop(slots(kTypeOrder[(op - kIand) % 2]));
    if (op < kLcmp) return replace(slots("IIIJJJFFFDDDIII"[op - kI2l]), "JFDIFDIJDIJFIII"[op - kI2l]);
    replace(2 * slots("JFFDD"[op - kLcmp]), 'I');
  }

  void load_constant(const Bytecode& code) {
    constexpr uint8_t kIntTag = 3;
    constexpr uint8_t kDynamicTag = 17;
    const uint8_t tag = method_.tag(code.operand);
    if (tag >= kIntTag && tag < kIntTag + 4) return push("IFJD"[tag - kIntTag]);
    push(tag == kDynamicTag ? kUnknownType : 'L');
    if (code.opcode == kLdc2W) push(kSecondHalf);
  }

  void access_field(const Bytecode& code) {
    const char type = in_.template get<char>(method_.field_descriptor(code.operand).address);
    const uint32_t objects = code.opcode >= kGetfield ? 1 : 0;
    if (code.opcode == kGetstatic || code.opcode == kGetfield) return replace(objects, type);
    pop(objects + slots(type));
  }

  void invoke(const Bytecode& code) {
    const bool is_dynamic = code.opcode == kInvokedynamic;
    uint32_t arguments = is_dynamic || code.opcode == kInvokestatic ? 0 : 1;
    const char result =
        parse(is_dynamic ? method_.call_site_descriptor(code.operand) : method_.method_descriptor(code.operand),
              [&](char type) { arguments += slots(type); });
    replace(arguments, result);
  }

  Reads<M> in_;
  MethodTables<M> method_;
  std::array<char, 256> locals_;
  std::array<char, 128> stack_;
  uint32_t depth_ = 0;
};

}  // namespace hotseam::hotspot
