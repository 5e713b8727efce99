#pragma once

#include <span>
#include <vector>

#include "base/jit_note.hpp"
#include "base/packed_table.hpp"

namespace hotseam {

struct Line {
  uint32_t frame = 0;
  // These two in Java code. Methods with the same names have the same number.
  uint32_t method = 0;
  int32_t bci = -1;
};

// One pc with the functions that are inlined there, or one frame that is no code. It does not own its lines and notes.
struct Location {
  enum class Kind : uint8_t { native, java, other };

  Kind kind = Kind::other;
  uint32_t module = 0;  // these two in native code; a return address has had 1 taken off
  uint64_t address = 0;
  std::span<const Line> lines;  // the innermost first, and all but the last are inlined
  uint64_t code = 0;            // as in recording::Site; with it, generated code has an address too
  std::span<const JitNote> notes;
};

// A Location that is read from it holds until the next is added.
class LocationTable : public ListOfValues<LocationTable, Location> {
 public:
  size_t size() const { return rows_.size(); }
  [[gnu::always_inline]] Location operator[](size_t index) const {
    const Row row = rows_[index];
    return {row.kind,    row.module,
            row.address, std::span(lines_).subspan(row.first_line, row.line_count),
            row.code,    std::span(notes_).subspan(row.first_note, row.note_count)};
  }

  // It copies the lines and notes, which must not be in this table.
  void push_back(const Location& location) {
    rows_.push_back({location.kind, location.module, location.address, location.code, lines_.size(),
                     location.lines.size(), notes_.size(), location.notes.size()});
    lines_.insert(lines_.end(), location.lines.begin(), location.lines.end());
    notes_.insert(notes_.end(), location.notes.begin(), location.notes.end());
  }

  void reserve_lines(size_t count) { lines_.reserve(count); }

  void set_only_line(size_t index, Line line) {
    lines_[rows_[index].first_line] = line;
    rows_.set(index, &Row::line_count, 1);
  }

 private:
  struct Row {
    Location::Kind kind = Location::Kind::native;
    uint32_t module = 0;
    uint64_t address = 0;
    uint64_t code = 0;
    uint64_t first_line = 0;
    uint64_t line_count = 0;
    uint64_t first_note = 0;
    uint64_t note_count = 0;

    static constexpr std::tuple kMembers{&Row::kind,       &Row::module,     &Row::address,    &Row::code,
                                         &Row::first_line, &Row::line_count, &Row::first_note, &Row::note_count};
  };

  PackedTable<Row> rows_;
  std::vector<Line> lines_;
  std::vector<JitNote> notes_;
};

}  // namespace hotseam
