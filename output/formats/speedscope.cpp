// speedscope's own format: one table of frames, and a list of weighted stacks for each thread.
#include <algorithm>
#include <tuple>
#include <utility>

#include "output/words/json.hpp"
#include "output/writer.hpp"
#include "profile/names.hpp"

namespace hotseam::output {
namespace {

// The file is written piece by piece, since a tree of a million stacks would take gigabytes.
std::string json_string(std::string_view text) {
  return Json(text).dump();
}

struct Track {
  std::string name;
  bool is_one_of_many = false;
  uint64_t count = 0;
  std::vector<uint32_t> samples;
};

// The busiest first.
std::vector<Track> tracks_of(const View& view, const ViewOptions& options) {
  std::vector<Track> tracks;
  for (const ViewThread& thread : view.threads) {
    const std::string& label = view.functions[view.frames[thread.frame].function].name;
    const bool is_known = !thread.name.empty() || thread.tid != 0 || thread.virtual_id != 0;
    tracks.push_back({is_known ? label.substr(1, label.size() - 2) : "all threads", thread.is_one_of_many()});
  }
  const std::vector<bool> selected = selected_samples(view, options);
  for (size_t i = 0; i < selected.size(); ++i) {
    if (!selected[i]) continue;
    Track& track = tracks[view.samples[i].thread];
    track.count += view.samples[i].count;
    track.samples.push_back(i);
  }
  std::stable_sort(tracks.begin(), tracks.end(), [](const Track& a, const Track& b) { return a.count > b.count; });

  const bool has_names =
      std::any_of(view.threads.begin(), view.threads.end(), [](const ViewThread& thread) { return thread.shares_tid; });
  Track rest{.name = has_names ? "the other thread names and virtual threads" : "the other virtual threads"};
  size_t many_tracks = 0;
  for (Track& track : tracks) {
    if (!track.is_one_of_many || ++many_tracks <= kMostVirtualThreads) continue;
    rest.count += std::exchange(track.count, 0);
    rest.samples.insert(rest.samples.end(), track.samples.begin(), track.samples.end());
  }
  tracks.push_back(std::move(rest));
  std::erase_if(tracks, [](const Track& track) { return track.count == 0; });
  // speedscope cannot show a file with no profile.
  if (tracks.empty()) tracks.push_back({.name = "no samples"});
  for (Track& track : tracks) {
    std::ranges::sort(track.samples, {}, [&](uint32_t index) { return std::pair(view.samples[index].time_ns, index); });
  }
  return tracks;
}

class SpeedscopeWriter {
 public:
  SpeedscopeWriter(const View& view, const ViewOptions& options)
      : view_(view), options_(options), labels_(label_frames(view, options)), numbers_(labels_.texts.size()) {
    const Measure& measure = view.measure;
    const bool has_amounts = !measure.unit.empty() && measure.units_per_count != 0;
    units_per_count_ = has_amounts ? measure.units_per_count : 1;
    if (has_amounts && measure.unit == "ns") unit_ = "nanoseconds";
    if (has_amounts && measure.unit == "bytes") unit_ = "bytes";
  }

  std::string write(const Overview& overview) && {
    out_ = R"({"$schema":"https://www.speedscope.app/file-format-schema.json","exporter":"hotseam","name":)" +
           json_string(overview.title) + ",\n\"caveats\":[";
    for (const std::string& caveat : overview.caveats) add_item(json_string(caveat));
    out_ += "],\n\"activeProfileIndex\":0,\"profiles\":[";
    for (const Track& track : tracks_of(view_, options_)) add_track(track);
    out_ += "],\n\"shared\":{\"frames\":[";
    add_frames();
    out_ += "]}}\n";
    return std::move(out_);
  }

 private:
  void add_item(std::string_view json) {
    if (out_.back() != '[') out_ += ',';
    out_ += json;
  }

  std::string weight(uint64_t count) const {
    const std::string digits = std::to_string(count * units_per_count_);
    return view_.measure.decimals == 0 ? digits : digits + "e-" + std::to_string(view_.measure.decimals);
  }

  void add_track(const Track& track) {
    add_item("\n{\"type\":\"sampled\",\"name\":" + json_string(track.name) + ",\"unit\":" + json_string(unit_) +
             ",\"startValue\":0,\"endValue\":" + weight(track.count) + ",\"samples\":[");
    std::vector<uint64_t> counts;
    uint32_t last_stack = StackTree::kRoot;
    for (const uint32_t index : track.samples) {
      const ViewSample sample = view_.samples[index];
      if (std::exchange(last_stack, sample.stack) != sample.stack) {
        add_stack(sample.stack);
        counts.push_back(0);
      }
      counts.back() += sample.count;
    }
    out_ += "],\n\"weights\":[";
    for (const uint64_t count : counts) add_item(weight(count));
    out_ += "]}";
  }

  void add_stack(uint32_t stack) {
    for (; stack != StackTree::kRoot; stack = view_.stacks.parent(stack)) path_.push_back(view_.stacks.key(stack));
    add_item("[");
    for (; !path_.empty(); path_.pop_back()) {
      const uint32_t label = labels_.of_frame[path_.back()];
      if (numbers_[label].empty()) {
        numbers_[label] = std::to_string(used_labels_.size());
        used_labels_.push_back(label);
      }
      add_item(numbers_[label]);
    }
    out_ += ']';
  }

  // A function's frame has the first of its lines that any sample has.
  void add_frames() {
    std::vector<const Frame*> firsts(labels_.texts.size());
    for (size_t i = 0; i < view_.frames.size(); ++i) {
      const Frame& frame = view_.frames[i];
      const Frame*& first = firsts[labels_.of_frame[i]];
      if (first == nullptr || (frame.line != 0 && (first->line == 0 || frame.line < first->line))) first = &frame;
    }
    for (const uint32_t label : used_labels_) {
      add_item("\n{\"name\":" + json_string(labels_.texts[label]));
      const std::string file = view_.source_path(*firsts[label]);
      if (!file.empty()) out_ += ",\"file\":" + json_string(file);
      if (firsts[label]->line != 0) out_ += ",\"line\":" + std::to_string(firsts[label]->line);
      out_ += '}';
    }
  }

  const View& view_;
  const ViewOptions& options_;
  const FrameSpellings labels_;
  std::vector<std::string> numbers_;  // by label: its place in `used_labels_`, or empty
  std::vector<uint32_t> used_labels_;
  std::vector<uint32_t> path_;
  uint64_t units_per_count_ = 1;
  std::string_view unit_ = "none";
  std::string out_;
};

}  // namespace

bool write_speedscope(const Request& request, const TextSink& sink) {
  const ShownEvent shown(request, Format::speedscope);
  return sink(SpeedscopeWriter(shown.view, request.options).write(shown.overview));
}

}  // namespace hotseam::output
