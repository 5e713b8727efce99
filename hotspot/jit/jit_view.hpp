// Reads methods and their code some time after they were sampled. They may be gone by then, so each is checked.
#pragma once

#include "hotspot/code/code_cache.hpp"
#include "hotspot/code/method.hpp"
#include "hotspot/code/nmethod.hpp"
#include "hotspot/code/site_origin.hpp"
#include "hotspot/jit/jit_layout.hpp"
#include "unwind/process_memory.hpp"

namespace hotseam::hotspot {

struct JitView {
  using Reader = Reads<unwind::ProcessMemory>;

  JitView(const unwind::ProcessMemory& own_memory, const VmLayout& vm_layout, const JitLayout& jit_layout)
      : memory(own_memory), vm(vm_layout), jit(jit_layout), code(memory, vm) {}
  JitView(const JitView&) = delete;
  JitView& operator=(const JitView&) = delete;

  NmethodView<unwind::ProcessMemory> nmethod(Address blob) const { return {memory, vm, blob}; }
  MethodView<unwind::ProcessMemory> method(Address address) const { return {memory, vm, address}; }

  // These two give 0 if it is gone.
  Address nmethod_of(const SiteOrigin& site) const {
    const Address blob = site.is_compiled ? code.blob_at(site.pc().instruction()) : 0;
    return blob != 0 && is_nmethod(blob) && nmethod(blob).compile_id() == site.check ? blob : 0;
  }
  Address method_of(const SiteOrigin& site) const {
    if (const Address blob = nmethod_of(site)) return nmethod(blob).method();
    const bool is_there = !site.is_compiled && static_cast<uint32_t>(method(site.address).fingerprint()) == site.check;
    return is_there ? site.address : 0;
  }

  std::string text(TextRef ref) const {
    std::string copy(ref.size, 0);
    return memory.copy(ref.address, copy.data(), copy.size()) ? copy : "";
  }

  std::string name_of_blob(Address blob) const {
    constexpr uint32_t kLongestName = 256;
    Reader in(memory);
    return text(in.c_string(in.word(blob + vm.blob.name), kLongestName));
  }
  bool is_nmethod(Address blob) const { return name_of_blob(blob).ends_with("nmethod"); }

  AddressRange instructions_of(Address blob) const {
    Reader in(memory);
    return {vm.blob.code.in_blob(in, blob), blob + in.u32(blob + jit.stubs)};
  }

  const unwind::ProcessMemory memory;
  const VmLayout& vm;
  const JitLayout& jit;
  const CodeCache<unwind::ProcessMemory> code;
};

}  // namespace hotseam::hotspot
