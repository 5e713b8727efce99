#include <algorithm>
#include <cmath>

#include "analysis/activity/attribution.hpp"
#include "analysis/diff/judge.hpp"
#include "analysis/diff/parts.hpp"
#include "analysis/diff/tallies.hpp"
#include "base/text.hpp"
#include "profile/names.hpp"

namespace hotseam::diff {
namespace {

constexpr uint32_t kNoRow = UINT32_MAX;

// A table before it is judged.
struct Sheet {
  Table table;
  std::vector<std::string> names;
  std::vector<Both<Tally>> tallies;

  void add_row(std::string name, const Both<Tally>& row) {
    names.push_back(std::move(name));
    tallies.push_back(row);
  }
};

// The frames of both sides, numbered by how they read.
struct FrameNames {
  std::vector<std::string> texts;
  Both<std::vector<uint32_t>> of_frame;
};

FrameNames name_frames(const Both<Side>& sides, ViewOptions options, bool lines) {
  options.lines = lines;
  Both<FrameSpellings> labels{label_frames(sides[0].view, options), label_frames(sides[1].view, options)};
  SharedNames shared = share_names(labels[0].texts, labels[1].texts);
  for (size_t side = 0; side < 2; ++side) {
    for (uint32_t& label : labels[side].of_frame) label = shared.of_text[side][label];
  }
  return {std::move(shared.texts), {std::move(labels[0].of_frame), std::move(labels[1].of_frame)}};
}

// frame_of(profile, entry) is the frame that an entry counts for, or kNoRow.
template <class FrameOf>
Sheet sheet_by_frame(Table table, const Both<Side>& sides, const FrameNames& names, FrameOf frame_of) {
  Sheet sheet{std::move(table)};
  std::vector<uint32_t> rows(names.texts.size(), kNoRow);
  for (size_t side = 0; side < 2; ++side) {
    for (size_t i = 0; i < sides[side].observations.size(); ++i) {
      const uint32_t frame = frame_of(sides[side].view, sides[side].selection.entries[i]);
      if (frame == kNoRow) continue;
      const uint32_t name = names.of_frame[side][frame];
      if (rows[name] == kNoRow) {
        rows[name] = sheet.names.size();
        sheet.add_row(names.texts[name], {});
      }
      sheet.tallies[rows[name]][side].add(sides[side].observations[i]);
    }
  }
  return sheet;
}

// A recursive function counts once. Of functions with the same samples, the innermost comes first.
Sheet sheet_of_totals(const Both<Side>& sides, const FrameNames& names) {
  Sheet sheet{{"totals"}};
  std::vector<uint32_t> rows(names.texts.size(), kNoRow);
  std::vector<uint32_t> depths(names.texts.size());
  for (size_t side = 0; side < 2; ++side) {
    const StackTree& stacks = sides[side].view.stacks;
    Both<std::vector<uint32_t>> ends;
    for (const Selection::Entry& entry : sides[side].selection.entries) ends[side].push_back(entry.stack);
    const auto name_at = [&](uint32_t node) { return names.of_frame[side][stacks.key(node)]; };
    TreeTallier(stacks, sides, ends)
        .walk([&](uint32_t node) { ++depths[name_at(node)]; },
              [&](uint32_t node, const Both<Tally>& tallies) {
                const uint32_t name = name_at(node);
                if (--depths[name] != 0 || tallies[side].samples == 0) return;
                if (rows[name] == kNoRow) {
                  rows[name] = sheet.names.size();
                  sheet.add_row(names.texts[name], {});
                }
                sheet.tallies[rows[name]][side].add(tallies[side]);
              });
  }
  return sheet;
}

Status add_sum(Sheet& phases, const std::string& sum) {
  std::vector<std::string_view> ids;
  for (const activity::Name& name : activity::gc_phase_names()) ids.push_back(name.id);
  std::vector<bool> is_added(ids.size());
  Both<Tally> row;
  for (const std::string_view id : split(sum, '+')) {
    const size_t phase = std::find(ids.begin(), ids.end(), id) - ids.begin();
    if (phase == ids.size()) {
      return Error{"--sum names no GC phase " + quote(id) + suggestion(id, ids, "hotseam report lists a run's phases")};
    }
    if (is_added[phase]) return Error{"--sum names " + quote(id) + " twice"};
    is_added[phase] = true;
    for (size_t side = 0; side < 2; ++side) row[side].add(phases.tallies[phase][side]);
  }
  if (std::find(phases.names.begin(), phases.names.end(), sum) == phases.names.end()) phases.add_row(sum, row);
  return kOk;
}

bool is_empty(const Both<Tally>& row) {
  return row[0].samples + row[1].samples == 0;
}

// The two halves of what a remembered set costs, which a change to it trades against each other.
std::vector<std::string> usual_sums(const Sheet& phases) {
  const auto has = [&](std::string_view id) {
    const size_t phase = std::find(phases.names.begin(), phases.names.end(), id) - phases.names.begin();
    return phase < phases.names.size() && !is_empty(phases.tallies[phase]);
  };
  if (has("remembered-set-scan") && has("card-update")) return {"remembered-set-scan+card-update"};
  return {};
}

Status add_activity_sheets(std::vector<Sheet>& sheets, const Both<Side>& sides, const Settings& settings) {
  Sheet activities{{"activities", false}};
  Sheet phases{{"gc_phases", false}};
  for (const activity::Name& name : activity::activity_names()) activities.add_row(std::string(name.id), {});
  for (const activity::Name& name : activity::gc_phase_names()) phases.add_row(std::string(name.id), {});
  for (size_t side = 0; side < 2; ++side) {
    const activity::Attributor attributor(sides[side].view);
    for (size_t i = 0; i < sides[side].observations.size(); ++i) {
      const Selection::Entry& entry = sides[side].selection.entries[i];
      const auto [what, phase] = attributor.of(entry.thread, entry.stack);
      activities.tallies[static_cast<size_t>(what)][side].add(sides[side].observations[i]);
      if (what == activity::Activity::gc) phases.tallies[phase][side].add(sides[side].observations[i]);
    }
  }
  for (const std::string& sum : settings.sums.empty() ? usual_sums(phases) : settings.sums) {
    if (Status added = add_sum(phases, sum); !added) return added;
  }
  sheets.push_back(std::move(activities));
  sheets.push_back(std::move(phases));
  return kOk;
}

Result<std::vector<Sheet>> small_sheets(const Both<Side>& sides, const FrameNames& names, const Settings& settings) {
  std::vector<Sheet> sheets;
  const Measure& measure = sides[0].view.measure;
  sheets.push_back({{"total", false}, {"all"}, {{sides[0].all, sides[1].all}}});
  if (measure.event == Event::cpu || measure.event == Event::perf) {
    if (const Status added = add_activity_sheets(sheets, sides, settings); !added) return added.error();
  } else if (!settings.sums.empty()) {
    return Error{"--sum is for GC phases, which only CPU time and perf events have; add -e cpu"};
  }
  if (!measure.labels_title.empty()) {
    sheets.push_back(sheet_by_frame({"labels"}, sides, names, [](const View& view, const Selection::Entry& entry) {
      const bool has_label = view.top_frame(entry.stack).kind == FrameKind::label;
      return has_label ? view.stacks.key(entry.stack) : kNoRow;
    }));
  }
  if (settings.options.threads) {
    sheets.push_back(sheet_by_frame({"threads"}, sides, names, [](const View& view, const Selection::Entry& entry) {
      return view.threads[entry.thread].frame;
    }));
  }
  return sheets;
}

Sheet sheet_of_lines(const Both<Side>& sides, const ViewOptions& options) {
  if (!sides[0].has_lines() || !sides[1].has_lines()) return {};
  return sheet_by_frame({"lines"}, sides, name_frames(sides, options, true),
                        [](const View& view, const Selection::Entry& entry) {
                          const uint32_t frame = view.self_frame(entry.stack);
                          return view.frames[frame].line != 0 ? frame : kNoRow;
                        });
}

void add_judged(Comparison& comparison, const Judge& judge, Sheet sheet, const NoiseTest& test) {
  std::vector<Row>& rows = sheet.table.rows;
  for (size_t i = 0; i < sheet.names.size(); ++i) {
    if (!is_empty(sheet.tallies[i])) rows.push_back({std::move(sheet.names[i]), judge.judge(sheet.tallies[i], test)});
  }
  const auto rank = [&](const Row& row) {
    const Verdict verdict = comparison.judgement(row.change).verdict;
    return std::pair(std::min(verdict, Verdict::noise), -std::abs(comparison.difference(row.change)));
  };
  if (sheet.table.is_ranked) {
    std::stable_sort(rows.begin(), rows.end(), [&](const Row& a, const Row& b) { return rank(a) < rank(b); });
  }
  if (!rows.empty()) comparison.tables.push_back(std::move(sheet.table));
}

}  // namespace

Status add_tables(Comparison& comparison, const Both<Side>& sides, const Settings& settings) {
  const Judge judge(sides, comparison);
  const auto test_of = [](const Sheet& sheet) { return Judge::test_for_family(Judge::count_testable(sheet.tallies)); };
  const auto add_family = [&](Sheet sheet) {
    const NoiseTest test = test_of(sheet);
    add_judged(comparison, judge, std::move(sheet), test);
  };
  const FrameNames names = name_frames(sides, settings.options, false);
  Sheet functions = sheet_by_frame({"functions"}, sides, names, [](const View& view, const Selection::Entry& entry) {
    return view.self_frame(entry.stack);
  });
  comparison.common_factor = judge.common_factor(functions.tallies, test_of(functions));

  Result<std::vector<Sheet>> small = small_sheets(sides, names, settings);
  if (!small) return small.error();
  size_t small_rows = 0;
  for (const Sheet& sheet : *small) small_rows += Judge::count_testable(sheet.tallies);
  for (Sheet& sheet : *small) add_judged(comparison, judge, std::move(sheet), Judge::test_for_family(small_rows));

  add_family(std::move(functions));
  add_family(sheet_of_totals(sides, names));
  add_family(sheet_of_lines(sides, settings.options));
  return kOk;
}

}  // namespace hotseam::diff
