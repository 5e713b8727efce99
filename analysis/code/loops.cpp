#include "analysis/code/loops.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace hotseam::code {
namespace {

constexpr uint32_t kNone = UINT32_MAX;

class LoopFinder {
 public:
  explicit LoopFinder(const std::vector<Instruction>& instructions)
      : successors_(instructions.size(), {kNone, kNone}),
        predecessors_(instructions.size()),
        entered_(instructions.size(), kNone),
        left_(instructions.size(), kNone),
        places_(instructions.size()) {
    for (uint32_t i = 0; i < instructions.size(); ++i) {
      const Instruction& each = instructions[i];
      if (each.flow != Instruction::Flow::jump && each.flow != Instruction::Flow::stop && i + 1 < instructions.size())
        link(i, 0, i + 1);
      if (each.flow != Instruction::Flow::jump && each.flow != Instruction::Flow::branch) continue;
      const auto target = std::ranges::lower_bound(instructions, each.target, {}, &Instruction::address);
      if (target != instructions.end() && target->address == each.target) link(i, 1, target - instructions.begin());
    }
  }

  std::vector<LoopPlace> find() && {
    for (uint32_t root = 0; root < places_.size(); ++root) {
      if (entered_[root] == kNone) search_from(root);
    }
    std::vector<uint32_t> marked_for(places_.size(), kNone);
    for (auto& [head, pending] : latches_) {
      places_[head].is_head = true;
      ++places_[head].depth;
      marked_for[head] = head;
      // The body is what leads to a jump back, of all that the head leads to.
      while (!pending.empty()) {
        const uint32_t at = pending.back();
        pending.pop_back();
        if (entered_[at] < entered_[head] || left_[at] > left_[head] || marked_for[at] == head) continue;
        marked_for[at] = head;
        ++places_[at].depth;
        pending.insert(pending.end(), predecessors_[at].begin(), predecessors_[at].end());
      }
    }
    return std::move(places_);
  }

 private:
  void link(uint32_t from, size_t which, uint32_t to) {
    successors_[from][which] = to;
    predecessors_[to].push_back(from);
  }

  // Depth first. An edge to an instruction on the present path closes a loop.
  void search_from(uint32_t root) {
    std::vector<std::pair<uint32_t, size_t>> path{{root, 0}};
    entered_[root] = clock_++;
    while (!path.empty()) {
      const auto [at, which] = path.back();
      if (path.back().second++ == 2) {
        left_[at] = clock_++;
        path.pop_back();
        continue;
      }
      const uint32_t next = successors_[at][which];
      if (next == kNone || left_[next] != kNone) continue;
      if (entered_[next] == kNone) {
        entered_[next] = clock_++;
        path.emplace_back(next, 0);
      } else {
        latches_[next].push_back(at);
        places_[at].goes_back |= which == 1;
      }
    }
  }

  std::vector<std::array<uint32_t, 2>> successors_;  // the next one, and a jump's target
  std::vector<std::vector<uint32_t>> predecessors_;
  std::vector<uint32_t> entered_, left_;
  uint32_t clock_ = 0;
  std::map<uint32_t, std::vector<uint32_t>> latches_;  // by head
  std::vector<LoopPlace> places_;
};

}  // namespace

std::vector<LoopPlace> find_loops(const std::vector<Instruction>& instructions) {
  return LoopFinder(instructions).find();
}

}  // namespace hotseam::code
