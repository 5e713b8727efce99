// What the processors' RunAhead classes share.
#pragma once

#include <array>

#include "unwind/common/memory.hpp"

namespace hotseam::unwind {

enum class RunStop : uint8_t {
  at_return,
  at_jump_out,       // a direct jump out of the code
  at_register_jump,  // to jump_target(), if that is known
  at_table_jump,
  after_call,     // the call was stepped over
  after_enter,    // the frame pointer was set from sp
  after_leave,    // the caller's frame pointer was restored
  out_of_budget,  // or the instruction is unknown
};

// The real stack, with the words that a run has stored on paper. An empty value is not known.
template <Memory M, size_t kMostStores>
class PaperStack {
 public:
  using Value = std::optional<Address>;

  PaperStack(const M& memory, Address lowest_live) : memory_(memory), lowest_live_(lowest_live) {}

  Value load(Value address) const {
    if (!address) return std::nullopt;
    if (const Store* stored = last_store_at(*address)) return stored->known ? Value(stored->value) : Value();
    return *address >= lowest_live_ ? read_word(memory_, *address) : std::nullopt;
  }

  void store(Address address, Value value) {
    if (count_ == stores_.size()) return;
    stores_[count_++] = {static_cast<int32_t>(address - lowest_live_), value.has_value(), value.value_or(0)};
  }

  bool has_stored(Address address) const { return last_store_at(address) != nullptr; }

 private:
  struct Store {
    int32_t offset;  // from lowest_live_
    bool known;
    Address value;
  };

  const Store* last_store_at(Address address) const {
    for (size_t i = count_; i-- > 0;) {
      if (lowest_live_ + stores_[i].offset == address) return &stores_[i];
    }
    return nullptr;
  }

  const M& memory_;
  Address lowest_live_;
  std::array<Store, kMostStores> stores_;
  size_t count_ = 0;
};

// Conditional branches fall through. At a loop or a dead end, the last forward one is taken instead.
class BranchGuess {
 public:
  struct Place {
    Address pc = 0;
    Address sp = 0;
  };

  void pass_forward_branch(Place target) { other_ = target; }

  std::optional<Place> take_other_branch() {
    const Place other = other_;
    other_ = {};
    return other.pc != 0 ? std::optional(other) : std::nullopt;
  }

  // For a jump backwards: whether the run has come this way before.
  bool is_loop(Address target) {
    const bool is_again = target == last_backward_target_;
    last_backward_target_ = target;
    return is_again;
  }

 private:
  Place other_;
  Address last_backward_target_ = 0;
};

}  // namespace hotseam::unwind
