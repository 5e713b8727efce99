#include "agent/record/code_records.hpp"

#include <unistd.h>

#include "agent/signal/thread_clock.hpp"

namespace hotseam::agent {
namespace {

constexpr size_t kMostCodeMiB = 64;

// The same for all runs in a process, so that a merge of them keeps each compilation once.
uint32_t identity_of_process() {
  static const auto identity = static_cast<uint32_t>(mix(monotonic_ns(), getpid()) >> 32) | 1;
  return identity;
}

}  // namespace

CodeRecords::CodeRecords(recording::Writer& writer, StubNames& stubs)
    : writer_(writer),
      stubs_(stubs),
      name_stub_(std::bind_front(&StubNames::name_at, &stubs)),
      process_(identity_of_process()) {}

template <class Copy>
void CodeRecords::need(uint32_t compile_id, uint64_t identity, Copy copy) {
  if (std::exchange(file_, writer_.file_number()) != writer_.file_number()) {
    in_file_.clear();
    bytes_in_file_ = 0;
  }
  const auto known = in_file_.find(identity);
  if (known == in_file_.end() && bytes_in_file_ >= kMostCodeMiB << 20) {
    return writer_.degradation({"too-much-code", {std::to_string(kMostCodeMiB) + " MiB"}, ++too_much_});
  }
  if (known != in_file_.end() && known->second) return;
  std::optional<MachineCode> code = known == in_file_.end() ? copy() : std::nullopt;
  in_file_[identity] = code.has_value();
  if (!code) return writer_.degradation({"code-freed", {}, ++freed_});
  code->key = key_of(compile_id);
  bytes_in_file_ += code->bytes.size();
  writer_.code(*code);
}

void CodeRecords::need_nmethod(const hotspot::JitView& view, const hotspot::SiteOrigin& site) {
  need(site.check, site.check, [&] { return hotspot::copy_nmethod(view, site, name_stub_); });
}

void CodeRecords::need_stub(const hotspot::JitView& view, unwind::Address pc) {
  const std::optional<StubNames::Stub> stub = stubs_.stub_at(pc, view.name_of_blob(view.code.blob_at(pc)));
  const auto range = stub ? unwind::AddressRange{stub->start, stub->end} : hotspot::code_of_blob_at(view, pc);
  need(0, range.start, [&] { return hotspot::copy_stub(view, range, name_stub_); });
}

}  // namespace hotseam::agent
