#include "output/render.hpp"

#include "output/text/collapsed.hpp"
#include "output/words/deopts.hpp"
#include "output/formats/formats.hpp"
#include "output/words/overview.hpp"
#include "output/page/page.hpp"
#include "profile/view.hpp"
#include "profile/selection.hpp"
#include "output/text/summary.hpp"

namespace hotseam::output {

std::string render(const recording::Recording& recording, const ViewOptions& view, Format format,
                   source::SourceFinder* sources) {
  if (format == Format::html) return write_page(recording, view, sources);
  if (format == Format::jfr) return formats::write_jfr(recording, view);
  if (format == Format::collapsed) {
    std::string text;
    write_collapsed(recording, view, [&](std::string_view piece) {
      text += piece;
      return true;
    });
    return text;
  }
  Profile profile = build_profile(recording, view, format);
  Selection selection = select_samples(profile, view);
  // Nobody reads more, and a browser could not hold a million.
  constexpr size_t kMostVirtualThreads = 1000;
  fold_virtual_threads(profile, selection, kMostVirtualThreads);
  Overview overview = build_overview(recording, selection, view);
  if (std::string notice = deopt::storm_notice(deopt::analyze(recording), view); !notice.empty()) {
    overview.facts.push_back({"Storm", std::move(notice)});
  }
  if (format == Format::pprof) return formats::write_pprof(recording, profile, view, overview);
  if (format == Format::speedscope) return formats::write_speedscope(profile, view, overview);
  if (format == Format::svg) return formats::write_svg(profile, selection, view, overview);
  return write_summary(profile, selection, view, overview);
}

}  // namespace hotseam::output
