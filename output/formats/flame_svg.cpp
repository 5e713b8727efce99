#include "output/formats/flame_svg.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/figures.hpp"

namespace hotseam::output {
namespace {

constexpr double kSvgWidth = 1200;
constexpr double kSvgMargin = 10;
constexpr double kSvgInnerWidth = kSvgWidth - 2 * kSvgMargin;
constexpr size_t kSvgRowHeight = 16;
constexpr double kNarrowestBox = 1;
constexpr double kLabelPadding = 3;
// With no script to measure text, the font has to be monospaced. This is for 11 px.
constexpr double kColumnWidth = 6.65;

size_t columns_in(double width) {
  return static_cast<size_t>(std::max(width, 0.0) / kColumnWidth);
}

// The longest beginning that fits. Characters from U+3000 on, such as Chinese ones and emoji, are taken for wide.
std::string_view first_columns(std::string_view text, size_t columns) {
  for (size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<uint8_t>(text[at]);
    if ((byte & 0xc0) == 0x80) continue;
    const size_t width = byte >= 0xe3 ? 2 : 1;
    if (width > columns) return text.substr(0, at);
    columns -= width;
  }
  return text;
}

std::string fitted(const std::vector<std::string>& forms, size_t columns) {
  for (const std::string& form : forms) {
    if (first_columns(form, columns).size() == form.size()) return form;
  }
  return columns < 3 || forms.empty() ? "" : std::string(first_columns(forms.back(), columns - 1)) + "…";
}

std::string xml_text(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '&') {
      escaped += "&amp;";
    } else if (c == '<') {
      escaped += "&lt;";
    } else if (c == '>') {
      escaped += "&gt;";
    } else if (escaped.ends_with("\xef\xbf") && (c == '\xbe' || c == '\xbf')) {
      escaped += '\xbd';  // U+FFFE and U+FFFF are UTF-8, but not XML
    } else {
      escaped += c;
    }
  }
  return escaped;
}

bool needs_light_ink(uint32_t colour) {
  const auto light = [&](int shift) { return std::pow((colour >> shift & 0xff) / 255.0, 2.2); };
  return 0.2126 * light(16) + 0.7152 * light(8) + 0.0722 * light(0) < 0.18;
}

class SvgDrawing {
 public:
  SvgDrawing(const SvgGraph& graph, bool is_root_on_top) : graph_(graph), is_root_on_top_(is_root_on_top) {}

  std::string draw(const Overview& overview) && {
    lay_out();
    add_header(overview);
    for (const Place& place : places_) add_box(place);
    if (places_.empty()) add_lines("There are no samples to draw.", "faint");
    return fmt::format(
               R"svg(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" role="img" font-size="11"
 font-family="DejaVu Sans Mono, Menlo, Consolas, monospace">
<style>.faint{{fill:#59616c}} .caveat{{fill:#8a4b00}} .light{{fill:#fff}} text{{white-space:pre}}
.frame rect{{stroke:#fff;stroke-width:.4}} .frame:hover rect{{stroke:#000;stroke-width:1}}</style>
<defs><pattern id="narrow" width="4" height="4" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
<rect width="4" height="4" fill="#e9ebee"/><rect width="1.5" height="4" fill="#8a929c"/></pattern></defs>
<rect width="{0}" height="{1}" fill="#fff"/>
)svg",
               kSvgWidth, top_ + (rows_ + 1) * kSvgRowHeight) +
           body_ + "</svg>\n";
  }

 private:
  struct Place {
    uint32_t node = 0;
    size_t row = 0;
    uint64_t start = 0;
    uint64_t total = 0;
    uint64_t narrow_children = 0;  // if not 0, this stands for so many children of the node
  };

  double pixels(uint64_t total) const {
    return kSvgInnerWidth * static_cast<double>(total) / static_cast<double>(graph_.totals[StackTree::kRoot]);
  }

  // Left alone, the gap above a frame would read as its self time, so one box stands for all that is too narrow.
  void lay_out() {
    if (graph_.totals[StackTree::kRoot] == 0) return;
    places_.push_back({.total = graph_.totals[StackTree::kRoot]});
    std::vector<Place> rests{{.row = 1}};  // of the open nodes: where the next child goes, and those left out
    const auto close = [&] {
      if (rests.back().narrow_children != 0) places_.push_back(rests.back());
      rests.pop_back();
    };
    size_t skipped_depth = 0;
    graph_.nodes.walk(
        [&](uint32_t node) {
          const uint64_t total = graph_.totals[node];
          if (skipped_depth == 0 && pixels(total) >= kNarrowestBox) {
            const Place place{node, rests.back().row, rests.back().start, total};
            rests.back().start += total;
            places_.push_back(place);
            rests.push_back({node, place.row + 1, place.start});
          } else if (skipped_depth++ == 0 && total != 0) {
            rests.back().total += total;
            ++rests.back().narrow_children;
          }
        },
        [&](uint32_t) { skipped_depth == 0 ? close() : static_cast<void>(--skipped_depth); });
    close();
    for (const Place& place : places_) rows_ = std::max(rows_, place.row + 1);
  }

  void add_lines(std::string_view text, std::string_view style) {
    while (!text.empty()) {
      std::string_view line = first_columns(text, columns_in(kSvgInnerWidth));
      const size_t space = line.rfind(' ');
      if (line.size() < text.size() && space != std::string_view::npos) line = line.substr(0, space + 1);
      text.remove_prefix(line.size());
      top_ += kSvgRowHeight;
      body_ += fmt::format("<text class=\"{}\" x=\"{}\" y=\"{}\">{}</text>\n", style, kSvgMargin, top_, xml_text(line));
    }
  }

  // Items follow one another on a line, and none is split.
  void add_item(const std::string& text, std::string_view fill) {
    constexpr double kSwatchRoom = 15;
    constexpr double kGap = 16;
    const double indent = fill.empty() ? 0 : kSwatchRoom;
    const std::string shown = fitted({text}, columns_in(kSvgInnerWidth - indent));
    const double width = indent + kColumnWidth * static_cast<double>(shown.size());
    if (left_ + width > kSvgWidth - kSvgMargin) {
      left_ = kSvgMargin;
      top_ += kSvgRowHeight;
    }
    if (!fill.empty()) {
      body_ += fmt::format(R"(<rect x="{:.1f}" y="{}" width="11" height="11" fill="{}"/>)", left_, top_ - 10, fill);
    }
    body_ += fmt::format("<text class=\"{}\" x=\"{:.1f}\" y=\"{}\">{}</text>\n", fill.empty() ? "faint" : "key",
                         left_ + indent, top_, xml_text(shown));
    left_ += width + kGap;
  }

  void add_header(const Overview& overview) {
    constexpr size_t kTitleColumns = 110;
    body_ += fmt::format("<text id=\"title\" x=\"{}\" y=\"{}\" font-size=\"17\" font-weight=\"bold\">{}</text>\n",
                         kSvgMargin, top_, xml_text(fitted({overview.title}, kTitleColumns)));
    top_ += 4;
    for (const Overview::Fact& fact : overview.facts) add_item(fact.name + ": " + fact.value, "");
    for (const std::string& caveat : overview.caveats) add_lines("Caveat: " + caveat, "caveat");
    top_ += 4;
    left_ = kSvgWidth;
    for (const SvgKey& key : graph_.legend) add_item(key.text, fmt::format("#{:06x}", key.colour));
    if (std::any_of(places_.begin(), places_.end(), [](const Place& place) { return place.narrow_children != 0; })) {
      add_item("too narrow to draw", "url(#narrow)");
    }
    top_ += kSvgRowHeight;
  }

  void add_box(const Place& place) {
    const bool is_rest = place.narrow_children != 0;
    const SvgBox box = is_rest ? SvgBox{.tooltip = format_count(place.narrow_children, "frame") +
                                                   " too narrow to draw\n" + graph_.describe(place.total)}
                               : graph_.box(place.node);
    const double x = kSvgMargin + pixels(place.start);
    const double width = pixels(place.total);
    const size_t y = top_ + (is_root_on_top_ ? place.row : rows_ - 1 - place.row) * kSvgRowHeight;
    body_ +=
        fmt::format(R"(<g class="{}"><title>{}</title><rect x="{:.2f}" y="{}" width="{:.2f}" height="{}" fill="{}"/>)",
                    is_rest ? "rest" : "frame", xml_text(box.tooltip), x, y, width, kSvgRowHeight - 1,
                    is_rest ? "url(#narrow)" : fmt::format("#{:06x}", box.colour));
    const std::string label = fitted(box.labels, columns_in(width - 2 * kLabelPadding));
    if (!label.empty()) {
      body_ +=
          fmt::format(R"(<text{} x="{:.1f}" y="{}">{}</text>)", needs_light_ink(box.colour) ? R"( class="light")" : "",
                      x + kLabelPadding, y + kSvgRowHeight - 5, xml_text(label));
    }
    body_ += "</g>\n";
  }

  const SvgGraph& graph_;
  bool is_root_on_top_;
  std::vector<Place> places_;
  size_t rows_ = 0;
  std::string body_;
  size_t top_ = 26;          // the header's last baseline; once that is written, the top of the graph
  double left_ = kSvgWidth;  // of the header's next item
};

}  // namespace

std::string draw_svg(const SvgGraph& graph, const Overview& overview, const ViewOptions& options) {
  return SvgDrawing(graph, options.reverse != options.inverted).draw(overview);
}

}  // namespace hotseam::output
