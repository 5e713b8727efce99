#include <array>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "crash/hs_err/render.hpp"

namespace hotseam::hs_err {
namespace {

using Json = nlohmann::ordered_json;

Json text_or_null(std::string_view text) {
  return text.empty() ? Json() : Json(printable(text));
}

// Addresses do not fit into the numbers of most JSON readers.
Json hex_or_null(std::optional<uint64_t> value) {
  return value ? Json("0x" + hex(*value)) : Json();
}

void add_location(Json& to, const Location& location) {
  to["library"] = text_or_null(location.library);
  to["offset"] = hex_or_null(location.offset);
  to["exact_pc"] = location.is_exact;
  Json functions = Json::array();
  for (const symbols::Frame& frame : location.functions) {
    functions.push_back({{"function", printable(frame.function)},
                         {"file", text_or_null(frame.file)},
                         {"line", frame.line != 0 ? Json(frame.line) : Json()},
                         {"inlined", &frame != &location.functions.back()}});
  }
  to["functions"] = std::move(functions);
  to["unresolved"] = text_or_null(location.unresolved);
}

Json frame_json(const NativeFrame& frame, const Location& location) {
  Json json{{"log_line", frame.line + 1},
            {"kind", std::string(1, frame.letter)},
            {"address", hex_or_null(frame.address)},
            {"printed_symbol",
             frame.symbol.empty() ? Json() : Json(printable(frame.symbol) + "+0x" + hex(frame.symbol_offset))},
            {"printed_position", text_or_null(frame.position)}};
  add_location(json, location);
  return json;
}

Json crash_json(const Crash& crash, const Annotation& annotation) {
  Json problematic;
  Json frames = Json::array();
  std::vector<size_t> index_in_frames;
  for (size_t i = 0; i < crash.frames.size(); ++i) {
    index_in_frames.push_back(frames.size());
    (crash.frames[i].is_problematic ? problematic : frames.emplace_back()) =
        frame_json(crash.frames[i], annotation.frames[i]);
  }
  Json guesses = Json::array();
  for (const Guess& guess : annotation.guesses) {
    Json json{{"after_frame", index_in_frames[guess.callee]}, {"slot", guess.slot ? Json(*guess.slot) : Json()}};
    add_location(json, guess.location);
    guesses.push_back(std::move(json));
  }
  Json libraries = Json::array();
  for (const LibraryReport& library : annotation.libraries) {
    constexpr std::array<const char*, 4> kStates{"verified", "unverified", "refused", "missing"};
    libraries.push_back({{"name", printable(library.name)},
                         {"state", kStates[static_cast<size_t>(library.state)]},
                         {"path", text_or_null(library.path)},
                         {"build_id", text_or_null(library.build_id)},
                         {"agrees_in", library.agrees_in}});
  }
  Json notes = Json::array();
  for (const Note& note : annotation.notes) notes.push_back(note.text);
  return {{"platform", text_or_null(crash.platform)},
          {"vm_info", text_or_null(crash.vm_info)},
          {"problematic_frame", std::move(problematic)},
          {"frames", std::move(frames)},
          {"guesses", std::move(guesses)},
          {"libraries", std::move(libraries)},
          {"notes", std::move(notes)}};
}

}  // namespace

std::string render_json(const Log& log, const std::vector<Annotation>& annotations) {
  Json crashes = Json::array();
  for (size_t i = 0; i < log.crashes.size(); ++i) crashes.push_back(crash_json(log.crashes[i], annotations[i]));
  return Json{{"crashes", std::move(crashes)}}.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace hotseam::hs_err
