// Decodes a method's bytecodes as they lie in the JVM, where HotSpot has rewritten some to faster ones of its own.
#pragma once

#include <string_view>

#include "hotspot/layout/vm_layout.hpp"

namespace hotseam::hotspot {

// Where opcodes come in a row, only the first is named, and the last where that is needed.
// clang-format off
enum Opcode : uint8_t {
  kNop = 0, kAconstNull = 1, kBipush = 16, kSipush = 17, kLdc = 18, kLdcW = 19, kLdc2W = 20, kIload = 21, kAload = 25,
  kIload0 = 26, kAload0 = 42, kIaload = 46, kIstore = 54, kAstore = 58, kIstore0 = 59, kIastore = 79, kPop = 87,
  kDup = 89, kSwap = 95, kIadd = 96, kIneg = 116, kIshl = 120, kIand = 126, kIinc = 132, kI2l = 133, kLcmp = 148,
  kIfeq = 153, kIfIcmpeq = 159, kGoto = 167, kJsr = 168, kRet = 169, kTableswitch = 170, kLookupswitch = 171,
  kIreturn = 172, kReturn = 177, kGetstatic = 178, kPutstatic = 179, kGetfield = 180, kPutfield = 181,
  kInvokevirtual = 182, kInvokestatic = 184, kInvokeinterface = 185, kInvokedynamic = 186, kNew = 187, kNewarray = 188,
  kAnewarray = 189, kArraylength = 190, kAthrow = 191, kCheckcast = 192, kInstanceof = 193, kMonitorenter = 194,
  kWide = 196, kMultianewarray = 197, kIfnull = 198, kIfnonnull = 199, kGotoW = 200, kJsrW = 201, kBreakpoint = 202,
};
// clang-format on

struct Bytecode {
  uint32_t bci = 0;
  uint32_t next = 0;
  uint8_t opcode = kNop;  // Java's own; iload_1 and wide iload are given as iload, goto_w as goto, and so on
  uint32_t operand = 0;   // a slot, a jump's target, or an index into the constant pool or its cache

  bool is_store() const { return opcode >= kIstore && opcode <= kAstore; }
  bool is_switch() const { return opcode == kTableswitch || opcode == kLookupswitch; }
  bool is_jump() const { return (opcode >= kIfeq && opcode <= kJsr) || opcode == kIfnull || opcode == kIfnonnull; }
  // A jsr counts as not going on, since its subroutine may change any local.
  bool goes_on() const { return (opcode < kGoto || opcode > kReturn) && opcode != kAthrow; }
};

// The caller checks `in` after use. A debugger's breakpoint hides a bytecode, and fails.
template <Memory M>
class Bytecodes {
 public:
  Bytecodes(Reads<M>& in, AddressRange code) : in_(in), start_(code.start), size_(code.end - code.start) {}

  uint32_t size() const { return size_; }

  Bytecode at(uint32_t bci) const {
    const uint8_t stored = byte(bci);
    const uint8_t opcode = original(stored);
    if (opcode == kWide) {
      const uint8_t widened = byte(bci + 1);
      if (!names_a_slot(widened)) {
        in_.fail();
        return {bci, bci + 1};
      }
      return {bci, bci + (widened == kIinc ? 6 : 4), widened, big_endian(bci + 2, 2)};
    }
    if (opcode >= kIload0 && opcode < kIaload) return with_implied_slot(bci, kIload, opcode - kIload0);
    if (opcode >= kIstore0 && opcode < kIastore) return with_implied_slot(bci, kIstore, opcode - kIstore0);
    if (opcode == kGotoW || opcode == kJsrW) {
      return {bci, bci + 5, opcode == kGotoW ? kGoto : kJsr, bci + big_endian(bci + 1, 4)};
    }

    Bytecode code{bci, bci + length(opcode), opcode};
    if (code.is_switch()) {
      const Cases cases = cases_of(code);
      code.next = cases.first + cases.count * cases.stride - (cases.stride - 4);
    } else if (code.is_jump()) {
      code.operand = bci + static_cast<int16_t>(big_endian(bci + 1, 2));
    } else if (opcode >= kGetstatic && opcode <= kInvokedynamic) {
      // The rewriter stores these in the processor's byte order.
      code.operand = opcode == kInvokedynamic ? in_.u32(start_ + bci + 1) : in_.u16(start_ + bci + 1);
    } else if (opcode >= kLdc && opcode <= kLdc2W) {
      // HotSpot's own kind loads an object, from another table: to tell types, aconst_null will do.
      if (stored != opcode) return {bci, code.next, kAconstNull};
      code.operand = big_endian(bci + 1, opcode == kLdc ? 1 : 2);
    } else if (code.next > bci + 1) {
      code.operand = byte(bci + (opcode == kMultianewarray ? 3 : 1));
    }
    return code;
  }

  template <class Visitor>
  void for_each_target(const Bytecode& code, Visitor visit) const {
    if (code.is_jump()) visit(code.operand);
    if (!code.is_switch()) return;
    const Cases cases = cases_of(code);
    visit(code.bci + big_endian(cases.otherwise, 4));
    for (uint32_t i = 0; i < cases.count && in_.ok(); ++i) {
      visit(code.bci + big_endian(cases.first + i * cases.stride, 4));
    }
  }

 private:
  // Where a switch keeps the distances to its targets.
  struct Cases {
    uint32_t otherwise;
    uint32_t first;
    uint32_t stride;
    uint32_t count;
  };

  // One that stands for two, such as fast_iload2, replaces only the first of them.
  uint8_t original(uint8_t opcode) const {
    constexpr uint8_t kFastGetfield = 203;
    constexpr uint8_t kFastPutfield = 211;
    constexpr uint8_t kFastAload0 = 220;
    static constexpr uint8_t kOthers[] = {kAload0, kAload0,        kAload0,       kAload0,       kIload,  kIload,
                                          kIload,  kInvokevirtual, kLookupswitch, kLookupswitch, kLdc,    kLdcW,
                                          kReturn, kInvokevirtual, kGetfield,     kPutfield,     kAload0, kIload};
    if (opcode < kBreakpoint) return opcode;
    if (opcode >= kFastGetfield && opcode < kFastAload0) return opcode < kFastPutfield ? kGetfield : kPutfield;
    if (opcode >= kFastAload0 && opcode < kFastAload0 + sizeof kOthers) return kOthers[opcode - kFastAload0];
    in_.fail();
    return kNop;
  }

  static bool names_a_slot(uint8_t opcode) {
    return (opcode >= kIload && opcode <= kAload) || (opcode >= kIstore && opcode <= kAstore) || opcode == kIinc ||
           opcode == kRet;
  }

  static uint32_t length(uint8_t opcode) {
    constexpr std::string_view kFromIfeq = "33333333333333332001111113333333553231133110433";
    if (opcode >= kIfeq) return kFromIfeq[opcode - kIfeq] - '0';
    if (opcode == kSipush || opcode == kLdcW || opcode == kLdc2W || opcode == kIinc) return 3;
    return opcode == kBipush || opcode == kLdc || names_a_slot(opcode) ? 2 : 1;
  }

  static Bytecode with_implied_slot(uint32_t bci, uint8_t first, uint32_t number) {
    return {bci, bci + 1, static_cast<uint8_t>(first + number / 4), number % 4};
  }

  Cases cases_of(const Bytecode& code) const {
    const uint32_t otherwise = (code.bci + 4) & ~3U;
    const bool is_table = code.opcode == kTableswitch;
    const uint32_t second = big_endian(otherwise + 4, 4);
    const uint32_t count = is_table ? big_endian(otherwise + 8, 4) - second + 1 : second;
    if (count > size_) in_.fail();
    return {otherwise, otherwise + 12, is_table ? 4U : 8U, in_.ok() ? count : 0};
  }

  uint8_t byte(uint32_t bci) const {
    if (bci >= size_) in_.fail();
    return in_.ok() ? in_.u8(start_ + bci) : 0;
  }

  uint32_t big_endian(uint32_t bci, uint32_t bytes) const {
    uint32_t value = 0;
    for (uint32_t i = 0; i < bytes; ++i) value = value << 8 | byte(bci + i);
    return value;
  }

  Reads<M>& in_;
  Address start_;
  uint32_t size_;
};

}  // namespace hotseam::hotspot
