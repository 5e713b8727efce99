#pragma once

#include <unordered_map>

#include "agent/record/stub_names.hpp"
#include "hotspot/jit/code_copy.hpp"
#include "recording/writer.hpp"

namespace hotseam::agent {

// For the option asm: gives each file the code of the compilations and stubs that its samples are in.
class CodeRecords {
 public:
  CodeRecords(recording::Writer& writer, StubNames& stubs);

  uint64_t key_of(uint32_t compile_id) const { return code_key(process_, compile_id); }
  void need_nmethod(const hotspot::JitView& view, const hotspot::SiteOrigin& site);
  void need_stub(const hotspot::JitView& view, unwind::Address pc);

 private:
  template <class Copy>
  void need(uint32_t compile_id, uint64_t identity, Copy copy);

  recording::Writer& writer_;
  StubNames& stubs_;
  hotspot::StubNamer name_stub_;
  uint32_t process_;
  uint32_t file_ = 0;
  size_t bytes_in_file_ = 0;
  std::unordered_map<uint64_t, bool> in_file_;  // whether it could be copied, by compile id or by a stub's address
  uint64_t freed_ = 0;
  uint64_t too_much_ = 0;
};

}  // namespace hotseam::agent
