// Which wall-clock samples are of threads that had nothing to do. docs/idle.md has the rules.
#pragma once

#include <cstdint>
#include <vector>

#include "profile/selection.hpp"
#include "profile/view.hpp"

namespace hotseam {

enum class Occupation : uint8_t { working, idle, profiler };

class Occupations {
 public:
  // In a view of any other event, everything is working.
  explicit Occupations(const View& view);

  Occupation of(uint32_t thread, uint32_t stack) const;

 private:
  // What a stack says by itself. A `pause` is idle only in a thread that does little else.
  enum class Verdict : uint8_t { working, pause, idle };

  void find_background_threads(const View& view);

  std::vector<Verdict> of_stack_;
  std::vector<bool> is_background_;  // these two by thread
  std::vector<bool> is_profiler_;
};

// Takes out what is not working, unless that is everything, and gives its count.
uint64_t keep_working(const View& view, Selection& selection);

}  // namespace hotseam
