// Writes what viewer/data.js describes and reads.
#include "output/page.hpp"

#include <fmt/core.h>

#include <utility>

#include "output/call_tree.hpp"
#include "output/interner.hpp"

namespace hotseam::output {
namespace {

// `text` is printable. With no < in it, no text can end the script element or open a comment there.
std::string json_string(std::string_view text) {
  std::string out = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') out += '\\';
    out += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
  }
  return out + '"';
}

template <class Items, class ToJson>
std::string json_array(const Items& items, ToJson to_json) {
  std::string out = "[";
  for (const auto& item : items) out.append(out.size() > 1 ? "," : "").append(to_json(item));
  return out + "]";
}

// Five bits a character, the lowest first. The second half of the alphabet says that more follow.
void put_number(std::string& out, uint64_t number) {
  constexpr std::string_view kAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  for (; number >= 32; number /= 32) out += kAlphabet[32 + number % 32];
  out += kAlphabet[number];
}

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

std::string measure_json(const Measure& measure) {
  return fmt::format(R"({{"one":"{}","many":"{}","unit":"{}","unitsPerCount":{},"byAmount":{},"selfCaption":"{}"}})",
                     measure.one, measure.many, measure.unit, measure.units_per_count, measure.is_by_amount,
                     measure.self_caption);
}

// The frames that were merged into each node.
struct Part {
  uint32_t frame = 0;
  uint64_t count = 0;
};
struct Parts {
  std::vector<Part> all;
  std::vector<uint32_t> first;  // by node, and one past the last
};

Parts parts_by_node(const CallTree& tree) {
  const std::vector<uint64_t> totals = tree.unmerged.totals(tree.unmerged_self);
  StackTree pairs;  // as a set of (node, frame) with an index for each
  std::vector<uint64_t> counts(tree.unmerged.size());
  for (uint32_t node = 1; node < tree.unmerged.size(); ++node) {
    counts[pairs.child(tree.merged_into[node], tree.unmerged.key(node))] += totals[node];
  }
  Parts parts{std::vector<Part>(pairs.size() - 1), std::vector<uint32_t>(tree.nodes.size() + 1)};
  for (uint32_t pair = 1; pair < pairs.size(); ++pair) ++parts.first[pairs.parent(pair)];
  for (size_t node = 1; node < parts.first.size(); ++node) parts.first[node] += parts.first[node - 1];
  for (uint32_t pair = pairs.size() - 1; pair > 0; --pair) {
    parts.all[--parts.first[pairs.parent(pair)]] = {pairs.key(pair), counts[pair]};
  }
  return parts;
}

// Only the frames that the tree holds are written, so that a page says nothing about what was filtered out.
class GraphEncoder {
 public:
  GraphEncoder(const Profile& profile, const CallTree& tree)
      : profile_(profile), tree_(tree), page_frames_(profile.frames.size(), kUnused) {}

  std::string json_members() && {
    const Parts parts = parts_by_node(tree_);
    std::string nodes;
    uint64_t closed = 0;
    tree_.nodes.walk(
        [&](uint32_t node) {
          put_number(nodes, std::exchange(closed, 0));
          put_number(nodes, parts.first[node + 1] - parts.first[node]);
          for (uint32_t i = parts.first[node]; i < parts.first[node + 1]; ++i) {
            put_number(nodes, page_frame(parts.all[i].frame));
            put_number(nodes, parts.all[i].count);
          }
        },
        [&](uint32_t) { ++closed; });
    return fmt::format(R"("strings":{},"frames":"{}","nodeCount":{},"nodes":"{}")",
                       json_array(strings_.values(), json_string), frames_, tree_.nodes.size(), nodes);
  }

 private:
  static constexpr uint32_t kUnused = UINT32_MAX;

  uint32_t page_frame(uint32_t index) {
    if (page_frames_[index] != kUnused) return page_frames_[index];
    const Frame& frame = profile_.frames[index];
    const Function& function = profile_.functions[frame.function];
    put_number(frames_, static_cast<uint64_t>(frame.kind));
    for (const std::string& text :
         {tree_.labels.texts[tree_.labels.of_frame[index]], function.class_name, function.name, function.library,
          source_position(profile_, frame), how_it_ran(frame, function, profile_.measure)}) {
      put_number(frames_, strings_.intern(text));
    }
    return page_frames_[index] = frame_count_++;
  }

  const Profile& profile_;
  const CallTree& tree_;
  std::vector<uint32_t> page_frames_;
  uint32_t frame_count_ = 0;
  std::string frames_;
  Interner<std::string> strings_;
};

}  // namespace

std::string write_page(const Profile& profile, const Selection& selection, const ViewOptions& view,
                       const Overview& overview) {
  const auto fact_json = [](const Overview::Fact& fact) {
    return fmt::format(R"({{"name":{},"value":{}}})", json_string(fact.name), json_string(fact.value));
  };
  const std::vector<uint64_t> kind_counts = self_by_kind(profile, selection);
  const auto kind_json = [&](const KindName& kind) {
    const auto index = &kind - kKindNames.data();
    return fmt::format(R"({{"id":"{}","text":"{}","self":{}}})", kind.id,
                       kind_text(static_cast<FrameKind>(index), profile.measure), kind_counts[index]);
  };
  const CallTree tree = build_call_tree(profile, selection, view);
  return fmt::format(R"({}{{"title":{},"facts":{},"caveats":{},"kinds":{},"measure":{},"total":{},)"
                     R"("reverse":{},{}}}{})",
                     kPageBeforeData, json_string(overview.title), json_array(overview.facts, fact_json),
                     json_array(overview.caveats, json_string), json_array(kKindNames, kind_json),
                     measure_json(profile.measure), view.total, view.reverse,
                     GraphEncoder(profile, tree).json_members(), kPageAfterData);
}

}  // namespace hotseam::output
