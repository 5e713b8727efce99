#include "output/page/jit.hpp"

#include <span>

#include "base/interner.hpp"
#include "base/text.hpp"
#include "output/page/deopts.hpp"
#include "output/words/jit.hpp"
#include "output/words/listing.hpp"
#include "profile/names.hpp"

namespace hotseam::output::page {
namespace {

// The report and `hotseam annotate` have the rest.
constexpr size_t kListingsInPage = 40;
constexpr size_t kRowsOfListing = 400;

Json page_listing_json(const code::Listing& listing, const ViewOptions& options, SourceTable& sources) {
  Interner<uint32_t> scopes;
  const auto row_json = [&](const code::Row& row) {
    return Json::array({hex(row.instruction.address), instruction_text(listing, row), instruction_comment(row),
                        row.samples, row.called, row.loop.depth, scopes.intern(row.scope)});
  };
  Json regions = Json::array();
  size_t rows = 0;
  for (const code::Region& region : listing.regions) {
    if (rows >= kRowsOfListing) break;
    rows += region.end - region.first;
    regions.push_back(
        {{"samples", region.samples},
         {"rows", json_array(std::span(listing.rows).subspan(region.first, region.end - region.first), row_json)}});
  }
  const auto scope_json = [&](uint32_t scope) {
    const std::vector<deopt::Place> places = listing.places_of(scope);
    return Json{{"text", listing.code->scopes.empty() ? "" : describe_scopes(places)},
                {"at", places.empty() ? Json() : place_json(places.front(), options, sources)}};
  };
  return {{"title", listing_title(listing)},
          {"functionName", function_name(listing.functions.front(), options)},
          {"samples", listing.samples},
          {"regions", std::move(regions)},
          {"scopes", json_array(scopes.values(), scope_json)}};
}

}  // namespace

Json jit_choices_json(const jit::Analysis& all, const ViewOptions& options, SourceTable& sources) {
  // It is of all stacks, and has names that patterns may leave out.
  if (options.has_patterns()) return {};
  if (all.calls.empty() && all.methods.empty()) return {};
  Interner<std::string_view> advice;
  const auto choice_json = [&](const deopt::Place& at, const JitNote& note, uint64_t samples) {
    return Json{{"at", place_json(at, options, sources)},
                {"samples", samples},
                {"reason", words_of(note.reason).id},
                {"why", describe_note(note)},
                {"advice", advice.intern(words_of(note.reason).advice)}};
  };
  const auto call_json = [&](const jit::Call& call) {
    constexpr size_t kMostReceivers = 8;
    Json json = choice_json(call.at(), call.note, call.samples);
    json.update({{"callee", function_name(call.callee, {.simple = true})},
                 {"overhead", call.overhead},
                 {"receivers", describe_receivers(call, kMostReceivers)}});
    return json;
  };
  const auto method_json = [&](const jit::SlowMethod& method) {
    Json json = choice_json(method.place, method.note, method.samples());
    json["tiers"] = describe_tiers(method);
    return json;
  };
  return {{"whole", all.whole},
          {"about", kAboutCalls},
          {"callCount", all.call_count},
          {"calls", json_array(std::span(all.calls).first(std::min(all.calls.size(), kCallsInPage)), call_json)},
          {"methods", json_array(all.methods, method_json)},
          {"advice", advice.values()}};
}

Json machine_code_json(const Profile& profile, const ViewOptions& options, SourceTable& sources) {
  if (!profile.run.keeps_code || options.has_patterns()) return {};
  const Result<code::Listings> found = code::list_code(profile, {.most = kListingsInPage});
  const code::Listings listings = found ? *found : code::Listings{};
  const auto listing_json = [&](const code::Listing& each) { return page_listing_json(each, options, sources); };
  return {{"whole", listings.whole},
          {"about", found ? std::string(kAboutSkid) : found.error().message},
          {"leftOut", listings.left_out},
          {"listings", json_array(listings.all, listing_json)}};
}

}  // namespace hotseam::output::page
