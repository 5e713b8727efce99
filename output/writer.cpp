#include "output/writer.hpp"

#include "output/words/deopts.hpp"

namespace hotseam::output {

ShownEvent::ShownEvent(const Request& request, Format format)
    : view(build_view(request.profile, request.options, format)),
      selection(select_samples(view, request.options)),
      deopts(deopt::analyze(request.profile)) {
  fold_virtual_threads(view, selection, kMostVirtualThreads);
  overview = overview_of(summarize(request.profile, request.options, selection), request.options);
  if (std::string notice = storm_notice(deopts, request.options); !notice.empty()) {
    overview.facts.push_back({"Storm", std::move(notice)});
  }
}

}  // namespace hotseam::output
