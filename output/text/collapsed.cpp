// "root;caller;leaf COUNT", a line for each stack, sorted frame by frame. It comes in pieces, since a million samples
// give a gigabyte.
#include "output/writer.hpp"

#include <algorithm>
#include <utility>

#include "base/figures.hpp"
#include "base/units.hpp"
#include "profile/call_tree.hpp"

namespace hotseam::output {
namespace {

// Calls visit(node, "root;caller;leaf") for each node that has samples, in order.
template <class Visit>
void walk_stacks(const CallTree& tree, Visit visit) {
  const auto label = [&](uint32_t node) -> const std::string& { return tree.labels.texts[tree.nodes.key(node)]; };
  std::string path;  // with a ; after each frame
  tree.nodes.walk(
      [&](uint32_t node) {
        path += label(node);
        if (tree.self[node] != 0) visit(node, path);
        path += ';';
      },
      [&](uint32_t node) { path.resize(path.size() - label(node).size() - 1); });
}

class LineWriter {
 public:
  LineWriter(const TextSink& sink, const Measure& measure, bool total)
      : sink_(sink), unit_(measure.amount(1, total)), decimals_(measure.decimals) {}

  void add(std::string_view text) { pending_ += text; }

  void end_line(uint64_t count) {
    constexpr size_t kPiece = 256 * kKibibyte;
    pending_.append(" ").append(format_decimal(count * unit_, decimals_)).append("\n");
    if (pending_.size() >= kPiece) flush();
  }

  bool flush() {
    is_taken_ = is_taken_ && sink_(pending_);
    pending_.clear();
    return is_taken_;
  }

 private:
  const TextSink& sink_;
  uint64_t unit_;
  uint32_t decimals_;
  std::string pending_;
  bool is_taken_ = true;
};

// The threads share one tree, since a copy of its stack for each of a million virtual threads would take gigabytes.
void write_by_thread(const CallTree& tree, const View& view, const Selection& selection, LineWriter& out) {
  std::vector<std::string> paths;
  std::vector<uint32_t> path_of_node(tree.nodes.size());
  walk_stacks(tree, [&](uint32_t node, const std::string& path) {
    path_of_node[node] = paths.size();
    paths.push_back(path);
  });

  std::vector<std::pair<std::pair<uint32_t, uint32_t>, uint64_t>> lines;  // the thread's label, the path and a count
  for (size_t i = 0; i < selection.entries.size(); ++i) {
    const Selection::Entry& entry = selection.entries[i];
    const uint32_t thread = tree.labels.of_frame[view.threads[entry.thread].frame];
    const uint32_t path = path_of_node[tree.merged_into[tree.entry_nodes[i]]];
    lines.push_back({{thread, path}, entry.count});
  }
  std::sort(lines.begin(), lines.end());

  uint64_t count = 0;
  for (size_t i = 0; i < lines.size(); ++i) {
    count += lines[i].second;
    if (i + 1 < lines.size() && lines[i + 1].first == lines[i].first) continue;
    const auto [thread, path] = lines[i].first;
    out.add(tree.labels.texts[thread]);
    out.add(";");
    out.add(paths[path]);
    out.end_line(std::exchange(count, 0));
  }
}

}  // namespace

bool write_collapsed(const Request& request, const TextSink& sink) {
  const Profile& profile = request.profile;
  const ViewOptions& options = request.options;
  const View view = build_view(profile, options, Format::collapsed);
  const Selection selection = select_samples(view, options);
  ViewOptions spelling = options;
  spelling.threads = false;
  // Input with no tiers has no other mark, so it keeps this one unasked.
  spelling.marks_inlined = !profile.run.has_demangled_names && (options.annotate || !profile.run.has_tiers);
  CallTree tree = build_call_tree(view, selection, spelling);
  // Who says that the input has one column can say so of the output too.
  if (options.columns != 1) {
    for (std::string& label : tree.labels.texts) label = with_number_joined(std::move(label));
  }
  LineWriter out(sink, view.measure, options.total);
  if (options.threads) {
    write_by_thread(tree, view, selection, out);
  } else {
    walk_stacks(tree, [&](uint32_t node, const std::string& path) {
      out.add(path);
      out.end_line(tree.self[node]);
    });
  }
  return out.flush();
}

}  // namespace hotseam::output
