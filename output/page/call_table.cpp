#include "output/page/call_table.hpp"

#include "output/page/json.hpp"

namespace hotseam::output::page {

uint32_t CallTable::code_of_other(uint32_t caller, uint32_t callee) {
  Caller& known = callers_[caller];
  known.last = callee;
  if (callee == known.first) return 1;
  if (known.count == 1) known.second = callee;
  const uint32_t place = callee == known.second ? 1 : places_.put(uint64_t{caller} << 32 | callee, known.count);
  if (place == known.count) {
    ++known.count;
    calls_.push_back({caller, callee});
  }
  return place + 1;
}

std::string CallTable::encode() && {
  places_ = {};
  calls_.sort_by([](const Call& call) { return call.caller; });
  std::string out;
  size_t next = 0;
  for (const Caller& caller : callers_) {
    put_number(out, caller.count);
    for (uint32_t place = 0; place < caller.count; ++place) put_number(out, calls_[next++].callee);
  }
  return out;
}

}  // namespace hotseam::output::page
