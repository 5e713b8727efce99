// The part of the writer for the JIT's choices and for machine code.
#include "recording/code_codec.hpp"
#include "recording/writer.hpp"

namespace hotseam::recording {

void Writer::jit_note(uint64_t site, const JitNote& note) {
  need_site(site);
  if (kept_) kept_->facts[site].notes.push_back(note);
  put_jit_note(site, note);
}

void Writer::put_jit_note(uint64_t site, const JitNote& note) {
  const auto text = [&](const std::string& name) { return name.empty() ? 0 : number_of(name); };
  const std::array<uint64_t, 6> fields{
      site, static_cast<uint64_t>(note.reason), note.size, note.limit, text(note.class_name), text(note.method)};
  begin(RecordType::jit_note);
  for (const uint64_t field : fields) out_.put(field);
}

void Writer::site_address(uint64_t site, uint64_t code, uint64_t address) {
  need_site(site);
  if (kept_) {
    kept_->facts[site].code = code;
    kept_->facts[site].address = address;
  }
  put_site_address(site, code, address);
}

void Writer::put_site_address(uint64_t site, uint64_t code, uint64_t address) {
  begin(RecordType::site_address);
  for (const uint64_t field : {site, code, address}) out_.put(field);
}

void Writer::code(const MachineCode& code) {
  // A text has to be written before the record that uses it is begun.
  std::vector<uint64_t> texts;
  IntWriter unused;
  put_code(unused, code, [&](std::string_view text) { texts.push_back(number_of(text)); });
  begin(RecordType::code);
  auto next = texts.begin();
  put_code(out_, code, [&](std::string_view /*text*/) { out_.put(*next++); });
}

}  // namespace hotseam::recording
