#include "output/text/listing.hpp"

#include <fmt/core.h>

#include <span>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "output/words/deopts.hpp"
#include "output/words/json.hpp"
#include "output/words/listing.hpp"
#include "output/words/paragraph.hpp"

namespace hotseam::output {
namespace {

std::string source_line(const std::vector<deopt::Place>& places, source::SourceFinder* sources) {
  if (sources == nullptr || places.empty() || places.front().file.empty()) return "";
  const deopt::Place& place = places.front();
  const source::SourceFile* file = sources->find(place.method, place.file);
  const bool has_line = file != nullptr && place.line != 0 && place.line <= file->lines.size();
  return has_line ? std::string(trim(file->lines[place.line - 1])) : "";
}

std::string write_region(const code::Listing& listing, const code::Region& region, uint64_t whole,
                         source::SourceFinder* sources) {
  constexpr size_t kFiguresWidth = 18;
  constexpr size_t kMostBars = 6;
  const std::span rows = std::span(listing.rows).subspan(region.first, region.end - region.first);
  size_t depth = 0;
  for (const code::Row& row : rows) depth = std::clamp<size_t>(row.loop.depth, depth, kMostBars);
  const auto share = [&](uint64_t samples) { return samples == 0 ? "" : format_share(samples, whole); };
  std::string text = fmt::format("\n  {:>6}  {:>6}  Region with {} ({})\n", "here", "callee",
                                 format_count(region.samples, "sample"), format_share(region.samples, whole));
  std::string last_scopes;
  for (const code::Row& row : rows) {
    const std::string bars = fmt::format("{:<{}}", std::string(std::min<size_t>(row.loop.depth, depth), '|'), depth);
    const std::vector<deopt::Place> places = listing.places_of(row.scope);
    const std::string scopes = describe_scopes(places);
    if (!listing.code->scopes.empty() && std::exchange(last_scopes, scopes) != scopes) {
      for (const std::string& line : {scopes, source_line(places, sources)}) {
        if (!line.empty()) text += fmt::format("{:{}}{} ; {}\n", "", kFiguresWidth, bars, line);
      }
    }
    const std::string comment = instruction_comment(row);
    const std::string instruction = instruction_text(listing, row);
    text += fmt::format("  {:>6}  {:>6}  {}   {:#x}  {}\n", share(row.samples), share(row.called), bars,
                        row.instruction.address,
                        comment.empty() ? instruction : fmt::format("{:<36} ; {}", instruction, comment));
  }
  return text;
}

Json instruction_json(const code::Listing& listing, const code::Row& row) {
  const code::Instruction& each = row.instruction;
  const bool is_trap = row.target != nullptr && row.target->is_trap;
  const Json target = row.target != nullptr ? Json(printable(row.target->name)) : Json();
  return {{"address", fmt::format("{:#x}", each.address)},
          {"bytes",
           hex_of_bytes(std::string_view(listing.code->bytes).substr(each.address - listing.code->start, each.size))},
          {"mnemonic", each.mnemonic.empty() ? Json() : Json(each.mnemonic)},
          {"operands", each.operands},
          {"samples", row.samples},
          {"callee_samples", row.called},
          {"scopes", json_array(listing.places_of(row.scope), [](const auto& place) { return place_label(place); })},
          {"target", is_trap ? Json() : target},
          {"trap", is_trap ? target : Json()},
          {"poll", each.is_poll},
          {"loop_depth", row.loop.depth},
          {"comment", instruction_comment(row)}};
}

}  // namespace

std::string write_listings(const code::Listings& listings, size_t regions, source::SourceFinder* sources) {
  std::string text =
      paragraph("", fmt::format("Shares are of all {}. {}", format_count(listings.whole, "sample"), kAboutSkid));
  for (const code::Listing& listing : listings.all) {
    text += fmt::format("\n{}: {} of the samples, in {} of code\n", listing_title(listing),
                        format_share(listing.samples, listings.whole), format_size(listing.code->bytes.size()));
    uint64_t rest = listing.samples;
    for (const code::Region& region : std::span(listing.regions).first(std::min(regions, listing.regions.size()))) {
      text += write_region(listing, region, listings.whole, sources);
      rest -= region.samples;
    }
    if (rest != 0) text += "  and " + format_share(rest, listings.whole) + " elsewhere in this code; see --all\n";
  }
  if (listings.left_out == 0) return text;
  return text + "\nand " + format_count(listings.left_out, "more piece") + " of code with samples; see --top\n";
}

std::string write_listings_json(const code::Listings& listings, const RunInfo& run) {
  const auto listing_json = [](const code::Listing& listing) {
    const auto region_json = [&](const code::Region& region) {
      const std::span rows = std::span(listing.rows).subspan(region.first, region.end - region.first);
      return Json{{"samples", region.samples},
                  {"instructions", json_array(rows, [&](const auto& row) { return instruction_json(listing, row); })}};
    };
    constexpr std::array kKinds{"java", "stub", "native"};
    const MachineCode& code = *listing.code;
    const bool is_java = code.kind == MachineCode::Kind::java;
    return Json{{"title", listing_title(listing)},
                {"kind", kKinds[static_cast<size_t>(code.kind)]},
                {"compile_id", is_java ? Json(compile_id_in(code.key)) : Json()},
                {"tier", is_java ? Json(static_cast<int>(code.tier)) : Json()},
                {"samples", listing.samples},
                {"regions", json_array(listing.regions, region_json)}};
  };
  const Json json{{"processor", printable(run.processor)},
                  {"samples", listings.whole},
                  {"left_out", listings.left_out},
                  {"code", json_array(listings.all, listing_json)}};
  return json.dump() + "\n";
}

}  // namespace hotseam::output
