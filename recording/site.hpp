#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/interner.hpp"
#include "base/jit_note.hpp"
#include "base/packed_table.hpp"
#include "base/stack.hpp"

namespace hotseam::recording {

struct JavaFrame {
  uint32_t method = 0;
  int32_t bci = -1;   // -1: not known, or a native method
  uint32_t line = 0;  // 0: not known

  auto fields() const { return std::tie(method, bci, line); }
  bool operator==(const JavaFrame&) const = default;
};

// One physical frame. It does not own its frames, name and notes.
struct Site {
  enum class Kind : uint8_t { native, java, stub };
  Kind kind = Kind::native;

  // native. The file address to look up: a return address has had 1 taken off already.
  uint32_t module = 0;
  uint64_t address = 0;

  // java. The innermost frame comes first, and all but the last are inlined.
  Tier tier = Tier::interpreted;
  bool osr = false;
  std::span<const JavaFrame> frames;

  // stub
  std::string_view name;

  // java and stub. With the option asm, `address` is its place at run time in the code with this key.
  uint64_t code = 0;
  std::span<const JitNote> notes;

  auto fields() const { return std::tie(kind, module, address, tier, osr, frames, name, code, notes); }
  bool operator==(const Site& other) const;
};

// A Site that is read from it holds until the next change.
class SiteTable : public ListOfValues<SiteTable, Site> {
 public:
  SiteTable() { names_.intern(""); }

  size_t size() const { return rows_.size(); }
  [[gnu::always_inline]] Site operator[](size_t index) const {
    const Row row = rows_[index];
    return {row.kind,         row.module, row.address,
            row.tier,         row.osr,    std::span(frames_).subspan(row.first_frame, row.frame_count),
            names_[row.name], row.code,   notes_[row.notes]};
  }

  // It copies what the site refers to, which must not be in this table.
  void push_back(const Site& site);
  void add_note(size_t index, JitNote note);
  void set_address(size_t index, uint64_t code, uint64_t address);

 private:
  struct Row {
    Site::Kind kind = Site::Kind::native;
    Tier tier = Tier::interpreted;
    bool osr = false;
    uint32_t module = 0;
    uint64_t address = 0;
    uint64_t code = 0;
    uint64_t first_frame = 0;
    uint64_t frame_count = 0;
    uint32_t name = 0;
    uint32_t notes = 0;

    static constexpr std::tuple kMembers{&Row::kind, &Row::tier,        &Row::osr,         &Row::module, &Row::address,
                                         &Row::code, &Row::first_frame, &Row::frame_count, &Row::name,   &Row::notes};
  };

  PackedTable<Row> rows_;
  std::vector<JavaFrame> frames_;
  Interner<std::string> names_;
  std::vector<std::vector<JitNote>> notes_ = std::vector<std::vector<JitNote>>(1);  // the first is empty
};

}  // namespace hotseam::recording
