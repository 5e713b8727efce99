#include "output/page/stacks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "output/interner.hpp"
#include "output/names.hpp"
#include "output/page/folding.hpp"
#include "output/page/json.hpp"

namespace hotseam::output::page {
namespace {

constexpr uint32_t kUnwritten = UINT32_MAX;

std::string compiler_of(const Frame& frame) {
  return fmt::format("{}, tier {}{}", frame.tier == Tier::c2 ? "C2" : "C1", static_cast<int>(frame.tier),
                     frame.osr ? ", OSR" : "");
}

// "class" says more than "label".
std::string_view kind_text(FrameKind kind, const Measure& measure) {
  return kind == FrameKind::label && !measure.label_name.empty() ? measure.label_name
                                                                 : kKindNames[static_cast<size_t>(kind)].text;
}

std::string how_it_ran(const Frame& frame, const Function& function, const Measure& measure) {
  if (function.language == Function::Language::compile_task) return "being compiled by " + compiler_of(frame);
  if (frame.kind != FrameKind::c1 && frame.kind != FrameKind::c2 && frame.kind != FrameKind::inlined_java) {
    return std::string(kind_text(frame.kind, measure));
  }
  return (frame.kind == FrameKind::inlined_java ? "Java inlined by " : "Java ") + compiler_of(frame);
}

class FrameEncoder {
 public:
  FrameEncoder(const Profile& profile, const ViewOptions& view, SourceTable* sources)
      : profile_(profile), view_(view), sources_(sources), numbers_(profile.frames.size(), kUnwritten) {}

  uint32_t number_of(uint32_t frame) {
    if (numbers_[frame] == kUnwritten) {
      numbers_[frame] = used_.size();
      used_.push_back(frame);
    }
    return numbers_[frame];
  }

  std::string json_members() && {
    const Labels labels = label_frames(profile_, view_);
    std::vector<uint32_t> ranks(labels.texts.size(), kUnwritten);
    for (const uint32_t frame : used_) ranks[labels.of_frame[frame]] = 0;
    std::vector<std::string_view> used_labels;
    for (size_t label = 0; label < ranks.size(); ++label) {
      if (ranks[label] == kUnwritten) continue;
      ranks[label] = used_labels.size();
      used_labels.push_back(labels.texts[label]);
    }
    function_numbers_.assign(profile_.functions.size(), kUnwritten);
    for (const uint32_t frame : used_) put_frame(profile_.frames[frame], ranks[labels.of_frame[frame]]);

    const auto kind_json = [&](const KindName& kind) {
      return fmt::format(R"({{"id":"{}","text":{}}})", kind.id,
                         json_string(kind_text(static_cast<FrameKind>(&kind - kKindNames.data()), profile_.measure)));
    };
    return fmt::format(R"("kinds":{},"labels":{},"strings":{},"functions":"{}","frames":"{}")",
                       json_array(kKindNames, kind_json), json_array(used_labels, json_string),
                       json_array(strings_.values(), json_string), functions_, frames_);
  }

 private:
  void put_frame(const Frame& frame, uint32_t label) {
    const Function& function = profile_.functions[frame.function];
    const std::string& file = profile_.files[frame.file];
    put_number(frames_, static_cast<uint64_t>(frame.kind));
    put_number(frames_, label);
    put_number(frames_, function_number(frame.function));
    put_number(frames_, strings_.intern(source_position(profile_, frame)));
    put_number(frames_, strings_.intern(how_it_ran(frame, function, profile_.measure)));
    put_number(frames_, sources_ == nullptr ? 0 : sources_->add(function, file, frame.line));
    put_number(frames_, frame.line);
    put_number(frames_, is_trivial(frame, function, file) ? 1 : 0);
  }

  uint32_t function_number(uint32_t index) {
    if (function_numbers_[index] != kUnwritten) return function_numbers_[index];
    const Function& function = profile_.functions[index];
    for (const std::string& text :
         {function_name(function, view_), function.class_name, function.name, function.library}) {
      put_number(functions_, strings_.intern(text));
    }
    put_number(functions_, is_launcher(function) ? 1 : 0);
    put_number(functions_, lacks_symbol(function) ? 1 : 0);
    return function_numbers_[index] = function_count_++;
  }

  const Profile& profile_;
  const ViewOptions& view_;
  SourceTable* sources_;
  std::vector<uint32_t> numbers_;
  std::vector<uint32_t> used_;
  std::vector<uint32_t> function_numbers_;
  uint32_t function_count_ = 0;
  std::string functions_;
  std::string frames_;
  Interner<std::string> strings_;
};

// Also moves `leaves`, which is by sample, to the new tree.
StackTree under_threads(const Profile& profile, const std::vector<Sample>& samples, std::vector<uint32_t>& leaves) {
  std::vector<uint32_t> order(samples.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](uint32_t a, uint32_t b) { return samples[a].thread < samples[b].thread; });
  StackTree tree;
  std::vector<uint32_t> copies(profile.stacks.size());
  std::vector<uint32_t> copied_for(profile.stacks.size(), kUnwritten);
  std::vector<uint32_t> path;
  for (const uint32_t sample : order) {
    const uint32_t thread = samples[sample].thread;
    copies[StackTree::kRoot] = tree.child(StackTree::kRoot, profile.threads[thread].frame);
    copied_for[StackTree::kRoot] = thread;
    for (uint32_t at = leaves[sample]; copied_for[at] != thread; at = profile.stacks.parent(at)) path.push_back(at);
    for (; !path.empty(); path.pop_back()) {
      const uint32_t at = path.back();
      copies[at] = tree.child(copies[profile.stacks.parent(at)], profile.stacks.key(at));
      copied_for[at] = thread;
    }
    leaves[sample] = copies[leaves[sample]];
  }
  return tree;
}

// Numbers the nodes that lead to a leaf in preorder, and so does not depend on an order of siblings.
EncodedStacks encode_tree(const StackTree& tree, std::vector<uint32_t> leaves, FrameEncoder frames) {
  std::vector<uint32_t> sizes(tree.size());
  sizes[StackTree::kRoot] = 1;
  for (const uint32_t leaf : leaves) sizes[leaf] = 1;
  for (uint32_t node = tree.size() - 1; node != StackTree::kRoot; --node) {
    uint32_t& of_parent = sizes[tree.parent(node)];
    if (sizes[node] != 0) of_parent = std::max(of_parent, 1U) + sizes[node];
  }
  struct Placed {
    uint32_t frame = 0;
    uint32_t depth = 0;
  };
  std::vector<Placed> placed(sizes[StackTree::kRoot]);
  std::vector<uint32_t> numbers(tree.size());
  // From here on, a placed node's size gives way to the next free number below it.
  sizes[StackTree::kRoot] = 1;
  for (uint32_t node = 1; node < tree.size(); ++node) {
    if (sizes[node] == 0) continue;
    const uint32_t parent = tree.parent(node);
    numbers[node] = sizes[parent];
    sizes[parent] += sizes[node];
    sizes[node] = numbers[node] + 1;
    placed[numbers[node]] = {tree.key(node), placed[numbers[parent]].depth + 1};
  }
  std::string nodes;
  for (size_t i = 1; i < placed.size(); ++i) {
    const uint32_t closed = placed[i - 1].depth + 1 - placed[i].depth;
    put_number(nodes, uint64_t{frames.number_of(placed[i].frame)} * 2 + (closed == 0 ? 0 : 1));
    if (closed != 0) put_number(nodes, closed);
  }
  for (uint32_t& leaf : leaves) leaf = numbers[leaf];
  std::string members =
      fmt::format(R"({},"stackCount":{},"stacks":")", std::move(frames).json_members(), placed.size());
  members.append(nodes) += '"';
  return {std::move(members), std::move(leaves)};
}

}  // namespace

EncodedStacks encode_stacks(const Profile& profile, const std::vector<Sample>& samples, const ViewOptions& view,
                            SourceTable* sources) {
  std::vector<uint32_t> leaves;
  leaves.reserve(samples.size());
  for (const Sample& sample : samples) leaves.push_back(sample.stack);
  const StackTree threaded = view.threads ? under_threads(profile, samples, leaves) : StackTree();
  return encode_tree(view.threads ? threaded : profile.stacks, std::move(leaves), FrameEncoder(profile, view, sources));
}

}  // namespace hotseam::output::page
