#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "options/options.hpp"
#include "profile/view.hpp"

namespace hotseam {

// The samples that `include`, `require` and `exclude` leave, summed by thread and stack.
struct Selection {
  struct Entry {
    uint32_t thread = 0;
    uint32_t stack = 0;
    uint64_t count = 0;

    static constexpr std::tuple kMembers{&Entry::thread, &Entry::stack, &Entry::count};
  };
  using Entries = PackedTable<Entry>;

  Entries entries;  // a thread's entries lie together
  uint64_t count = 0;
  uint64_t left_out = 0;
};

// By sample of the profile: whether `include`, `require` and `exclude` leave it.
std::vector<bool> selected_samples(const View& view, const ViewOptions& options);

// By frame: whether it matches, as it would for `include`.
std::vector<bool> frames_matching(const View& view, const std::string& pattern, const ViewOptions& options);

Selection select_samples(const View& view, const ViewOptions& options);

// Keeps the `most` virtual threads with the most samples apart, and makes one thread of the others. The names
// of a thread that is often renamed count as such threads.
void fold_virtual_threads(View& view, Selection& selection, size_t most);

// By FrameKind: the samples whose self frame is of that kind.
std::vector<uint64_t> self_by_kind(const View& view, const Selection& selection);

}  // namespace hotseam
