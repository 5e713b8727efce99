#include "recording/code_codec.hpp"

#include <utility>

namespace hotseam::recording {

void put_code(IntWriter& out, const MachineCode& code, const std::function<void(std::string_view)>& put_text) {
  out.put(static_cast<uint64_t>(code.kind));
  out.put(code.key);
  out.put(code.start);
  out.put(static_cast<uint64_t>(code.tier) << 1 | (code.osr ? 1 : 0));
  out.put_bytes(code.bytes);
  out.put(code.functions.size() - 1);
  for (const MachineCode::Function& function : code.functions) {
    std::apply([&](const auto&... texts) { (put_text(texts), ...); }, function.fields());
  }
  out.put(code.scopes.size());
  for (const auto& [caller, function, bci, line] : code.scopes) {
    for (const uint32_t field : {caller, function, static_cast<uint32_t>(bci) + 1, line}) out.put(field);
  }
  out.put(code.stretches.size());
  uint32_t last = 0;
  for (const auto& [end, scope] : code.stretches) {
    out.put(end - std::exchange(last, end));
    out.put(scope);
  }
  out.put(code.targets.size());
  last = 0;
  for (const MachineCode::Target& target : code.targets) {
    out.put(target.offset - std::exchange(last, target.offset));
    out.put(target.native_address);
    put_text(target.name);
    out.put(target.is_trap ? 1 : 0);
  }
}

MachineCode get_code(IntReader& in, const std::function<std::string()>& get_text) {
  const auto at_most = [&](uint64_t largest) { return static_cast<uint32_t>(in.get_at_most(largest)); };
  MachineCode code{static_cast<MachineCode::Kind>(at_most(static_cast<uint64_t>(MachineCode::Kind::native))), in.get(),
                   in.get_at_most(UINT64_MAX - kLargestCode)};
  const uint32_t compilation = at_most(static_cast<uint64_t>(Tier::native_method) << 1 | 1);
  code.tier = static_cast<Tier>(compilation >> 1);
  code.osr = (compilation & 1) != 0;
  code.bytes = in.get_bytes();
  if (code.bytes.size() > kLargestCode) in.fail();
  for (size_t left = in.get_count() + 1; left > 0 && in.ok(); --left) {
    code.functions.push_back({get_text(), get_text(), get_text(), get_text()});
  }
  for (size_t left = in.get_count(); left > 0 && in.ok(); --left) {
    code.scopes.push_back({at_most(code.scopes.size()), at_most(code.functions.size() - 1),
                           static_cast<int32_t>(at_most(UINT32_MAX) - 1), at_most(UINT32_MAX)});
  }
  uint32_t offset = 0;
  for (size_t left = in.get_count(); left > 0 && in.ok(); --left) {
    code.stretches.push_back({offset += at_most(code.bytes.size() - offset), at_most(code.scopes.size())});
  }
  offset = 0;
  for (size_t left = in.get_count(); left > 0 && in.ok(); --left) {
    code.targets.push_back({offset += at_most(code.bytes.size() - offset), in.get(), get_text(), at_most(1) != 0});
  }
  return code;
}

}  // namespace hotseam::recording
