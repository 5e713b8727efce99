// Reads what the JVM is doing to compiled code. Nothing here allocates, locks or calls the JVM.
#pragma once

#include <array>
#include <bit>

#include "hotspot/arch.hpp"
#include "hotspot/code/anchor.hpp"
#include "hotspot/code/nmethod.hpp"
#include "hotspot/layout/deopt_layout.hpp"
#include "hotspot/threads/threads.hpp"

namespace hotseam::hotspot {

// Why C1's code has called the JVM, of the reasons that end in a deoptimization.
enum class StubPurpose : uint8_t { other, counter_overflow, predicate, patching };

template <Memory M>
class DeoptView {
 public:
  DeoptView(const M& memory, const VmLayout& vm, const DeoptLayout& layout)
      : memory_(memory), vm_(vm), layout_(layout), code_(memory, vm) {}

  const CodeCache<M>& code() const { return code_; }

  uint32_t compile_id(Address nmethod) const { return Reads(memory_).u32(nmethod + vm_.nmethod.compile_id); }
  bool is_in_use(Address nmethod) const { return state(nmethod) == 0; }
  bool is_not_entrant(Address nmethod) const { return state(nmethod) == layout_.not_entrant; }
  bool is_osr(Address nmethod) const {
    NmethodView view(memory_, vm_, nmethod);
    return view.is_osr() && view.ok();
  }
  bool is_nmethod(Address blob) const {
    constexpr auto kName = std::bit_cast<uint64_t>(std::to_array("nmethod"));
    Reads in(memory_);
    return blob != 0 && in.word(in.word(blob + vm_.blob.name)) == kName;
  }

  // Code of the other tiers only gathers a profile, and is thrown away as a matter of course.
  bool is_optimized(Address blob) const {
    const Tier tier = NmethodView(memory_, vm_, blob).tier();
    return (tier == Tier::c1 || tier == Tier::c2) && is_nmethod(blob);
  }

  // The JVM closes an nmethod by writing a jump over its entry, and changes its state only afterwards.
  bool is_being_closed(Address nmethod, AddressRange written) const {
    Reads in(memory_);
    const Address field = nmethod + layout_.verified_entry;
    const Address entry =
        layout_.verified_entry_is_offset ? vm_.blob.code.in_blob(in, nmethod) + in.u16(field) : in.word(field);
    return written.contains(entry) && is_closed_entry(memory_, entry) && is_in_use(nmethod);
  }

  Address last_java_sp(Address thread) const {
    return Reads(memory_).word(thread + vm_.thread.anchor + vm_.thread.anchor_sp);
  }

  std::optional<unwind::Frame> last_java_frame(Address thread) const {
    return anchored_frame(memory_, vm_, code_, thread + vm_.thread.anchor);
  }

  // The frame that has called the stub in which `thread` is, given that stub's frame size.
  std::optional<unwind::Frame> caller_of_stub(Address thread, Address frame_size) const {
    return unwind::caller_of_frame_ending_at(memory_, last_java_sp(thread) + frame_size);
  }

  // Of a compiled frame that is at a call.
  std::optional<unwind::Frame> caller_of(const unwind::Frame& frame, Address nmethod) const {
    const Address size = frame_size_of(nmethod);
    return size != 0 ? unwind::caller_of_frame_ending_at(memory_, frame.sp + size) : std::nullopt;
  }

  // A frame that awaits deoptimization has had its return address replaced. 0 if it cannot be read.
  Address original_pc(const unwind::Frame& frame, Address nmethod) const {
    Reads in(memory_);
    NmethodView view(memory_, vm_, nmethod);
    const Address pc = view.is_deopt_handler(frame.pc.value())
                           ? in.word(frame.sp + in.i32(nmethod + vm_.nmethod.original_pc_slot))
                           : frame.pc.value();
    return in.ok() && view.ok() ? pc : 0;
  }

  // Whether the stub at `top`, a thread's last Java frame, serves a trap of this nmethod.
  bool is_trap_of(const unwind::Frame& top, Address nmethod) const {
    Reads in(memory_);
    const Address stub = code_.blob_at(top.pc.instruction());
    if (stub == 0 || !(in.equals(name_of(stub), kTrapBlob) || in.equals(name_of(stub), kDeoptBlob))) return false;
    return code_.range_of(nmethod).contains(unwind::without_signature(in.word(top.sp + frame_size_of(stub) - kWord)));
  }

  StubPurpose purpose_of_stub_at(Address pc) const {
    const Address stub = code_.blob_at(pc);
    if (stub == 0 || is_nmethod(stub)) return StubPurpose::other;
    if (name_has(stub, "counter_overflow")) return StubPurpose::counter_overflow;
    if (name_has(stub, "predicate_failed")) return StubPurpose::predicate;
    return name_has(stub, "_patching") ? StubPurpose::patching : StubPurpose::other;
  }

  Address frame_size_of(Address blob) const { return Reads(memory_).u32(blob + vm_.blob.frame_words) * kWord; }

  // The Java thread that waits for this operation of the VM thread, or 0 if it is none. An operation lies on the stack
  // of its thread, and has that as its first field.
  Address requester_of(Address operation, const ThreadLayout& threads) const {
    constexpr Address kHighestAddress = Address{1} << 48;
    if (operation % kWord != 0 || operation >= kHighestAddress) return 0;
    Reads in(memory_);
    const Address thread = in.word(operation + kWord);
    if (thread == 0 || thread % kWord != 0 || thread >= kHighestAddress) return 0;
    const Address base = in.word(thread + layout_.stack_base);
    const bool is_on_stack = operation < base && base - operation < in.word(thread + layout_.stack_size);
    return is_on_stack && ThreadView(memory_, vm_, threads, thread).is_java_thread() ? thread : 0;
  }

  bool is_flush_stub(Address pc) const {
    Reads in(memory_);
    const Address blob = code_.blob_at(pc);
    // JDK 25 has a second one, and both have more to their names.
    return blob != 0 && name_has(blob, "flush_icache") && pc - vm_.blob.code.in_blob(in, blob) < kLongestName;
  }

  static constexpr std::string_view kTrapBlob = "UncommonTrapBlob";
  static constexpr std::string_view kDeoptBlob = "DeoptimizationBlob";

 private:
  static constexpr uint32_t kLongestName = 64;

  std::optional<uint8_t> state(Address nmethod) const {
    uint8_t value = 0;
    return memory_.read(nmethod + layout_.state, value) ? std::optional(value) : std::nullopt;
  }

  TextRef name_of(Address blob) const {
    Reads in(memory_);
    return in.c_string(in.word(blob + vm_.blob.name), kLongestName);
  }

  bool name_has(Address blob, std::string_view word) const {
    std::array<char, kLongestName> letters;
    const TextRef name = name_of(blob);
    return memory_.copy(name.address, letters.data(), name.size) &&
           std::string_view(letters.data(), name.size).find(word) != std::string_view::npos;
  }

  const M& memory_;
  const VmLayout& vm_;
  const DeoptLayout& layout_;
  CodeCache<M> code_;
};

}  // namespace hotseam::hotspot
