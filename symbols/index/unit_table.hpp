// All the answers that one unit can give, in the form in which the index stores them:
//
//   u32 size of the scopes, the scopes, a RunTable of rows
//
// A scope is known by its offset plus one, and stores its caller as the distance back to that. Names and files are
// numbers in the table's own list of strings, of which 0 is the empty one.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "symbols/common/frame.hpp"
#include "symbols/index/run_table.hpp"

namespace hotseam::symbols {

struct UnitTable {
  std::vector<std::string> strings;
  std::string body;
  std::string problem;  // a table that has one is not saved, so that the next run tries again
};

// What the DWARF says of one address.
struct Answer {
  std::vector<Frame> frames;  // from the innermost, as UnitReader gives them; none if no unit covers it
  std::string problem;
};

class UnitTableWriter {
 public:
  // A function, or an inlined call.
  struct Scope {
    uint64_t name = 0;
    uint64_t linkage_name = 0;
    uint64_t caller = 0;  // 0 if it is not inlined
    uint64_t call_file = 0;
    uint64_t call_line = 0;
  };
  struct Row {
    uint64_t scope = 0;  // the innermost, or 0
    uint64_t file = 0;
    uint64_t line = 0;
    uint64_t discriminator = 0;
  };

  UnitTableWriter() { add_string(""); }

  uint64_t add_string(const std::string& text);
  uint64_t add_scope(const Scope& scope);
  // Holds from `address` up to the next one given.
  void add_row(uint64_t address, const Row& row) {
    append_run(rows_, {address, {row.scope, row.file, row.line, row.discriminator}});
  }

  UnitTable finish();

 private:
  std::unordered_map<std::string, uint64_t> numbers_;
  std::string scopes_;
  std::vector<Run<4>> rows_;
};

// Reads the body that starts at `start`. The answer has at least one frame, and is of no use if `bytes` has failed.
Answer read_unit_table(CheckedBytes& bytes, uint64_t start, uint64_t address,
                       const std::function<std::string_view(uint64_t number)>& string_of);

}  // namespace hotseam::symbols
