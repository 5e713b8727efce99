#include "cli/push/requests.hpp"

#include "base/file.hpp"
#include "base/text.hpp"
#include "cli/convert/inputs.hpp"
#include "output/formats/gzip_writer.hpp"
#include "output/formats/otlp.hpp"
#include "recording/narrow.hpp"

namespace hotseam::cli {

Result<std::vector<std::string>> requests_for(const std::string& path, ViewOptions view, const std::string& host) {
  std::vector<std::string> requests;
  const auto add = [&](std::string_view request) {
    output::GzipWriter gzip;
    gzip.append(request);
    requests.push_back(std::move(gzip).finish());
    return true;
  };
  if (path.ends_with(kind_of(Format::otlp).endings[0])) {
    const Result<std::string> bytes = read_file(path);
    if (!bytes) return bytes.error();
    if (bytes->empty()) return Error{quote(path) + " is empty; convert its recording again"};
    add(*bytes);
    return requests;
  }
  Result<recording::Recording> recording = open_inputs({path}, view);
  if (!recording) return recording.error();
  if (!view.picks_event) view.event = recording->run.main_event;
  Status usable = check_view(*recording, view);
  if (usable) usable = recording::narrow(*recording, view);
  if (!usable) return Error{quote(path) + " " + usable.error().message};
  const Profile profile = build_profile(std::move(*recording));
  output::write_otlp_requests({.profile = profile, .options = view, .host = host}, add);
  return requests;
}

}  // namespace hotseam::cli
