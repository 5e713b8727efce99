#include "hotspot/vm_layout_reader.hpp"

#include "hotspot/arch.hpp"
#include "hotspot/layout/vm_lookup.hpp"

namespace hotseam::hotspot {
namespace {

using Kind = VmStructs::Kind;

VmLayout::CodeCache code_cache_layout(VmLookup& vm) {
  const Offset memory = vm.offset({"CodeHeap::_memory"});
  const Offset header_size = vm.size({"HeapBlock"});
  return {.heaps = vm.address({"CodeCache::_heaps", "CodeCache::_heap"}),
          .one_heap = !vm.has("CodeCache::_heaps"),
          .array_length = vm.offset({"GrowableArrayBase::_len", "GenericGrowableArray::_len"}),
          .array_data = vm.offset({"GrowableArray<int>::_data"}),
          .reserved_start = memory + vm.offset({"VirtualSpace::_low_boundary"}),
          .reserved_end = memory + vm.offset({"VirtualSpace::_high_boundary"}),
          .segment_map = vm.offset({"CodeHeap::_segmap"}) + vm.offset({"VirtualSpace::_low"}),
          .segment_bits = vm.offset({"CodeHeap::_log2_segment_size"}),
          .block_used = vm.offset({"HeapBlock::_header"}) + vm.offset({"HeapBlock::Header::_used"}) - header_size,
          .block_header_size = header_size};
}

VmLayout::Blob blob_layout(VmLookup& vm) {
  return {.name = vm.offset({"CodeBlob::_name"}),
          .size = vm.offset({"CodeBlob::_size"}),
          .frame_words = vm.offset({"CodeBlob::_frame_size"}),
          .frame_complete = vm.offset({"CodeBlob::_frame_complete_offset"}),
          .code = vm.part("CodeBlob::_code_begin", {"CodeBlob::_code_offset"})};
}

VmLayout::Nmethod nmethod_layout(VmLookup& vm) {
  VmLayout::Nmethod layout{
      .method = vm.offset({"nmethod::_method", "CompiledMethod::_method"}),
      .compile_id = vm.offset({"nmethod::_compile_id"}),
      .tier = vm.offset({"nmethod::_comp_level"}),
      .entry_bci = vm.offset({"nmethod::_entry_bci"}),
      .original_pc_slot = vm.offset({"nmethod::_orig_pc_offset"}),
      .deopt_handler = vm.part("CompiledMethod::_deopt_handler_begin",
                               {"nmethod::_deopt_handler_offset", "nmethod::_deoptimize_offset"}),
      .method_handle_deopt_handler = vm.part("CompiledMethod::_deopt_mh_handler_begin",
                                             {"nmethod::_deopt_mh_handler_offset", "nmethod::_deoptimize_mh_offset"}),
      .pc_descs = {.offset = vm.offset({"nmethod::_scopes_pcs_offset"})},
      .scopes = vm.part("CompiledMethod::_scopes_data_begin", {"nmethod::_scopes_data_offset"}),
      .pc_desc_size = vm.size({"PcDesc"}),
      .pc_desc_pc = vm.offset({"PcDesc::_pc_offset"}),
      .pc_desc_scope = vm.offset({"PcDesc::_scope_decode_offset"})};
  // Later JDKs have moved the debug information, and then the metadata, out of the code cache.
  if (vm.has("nmethod::_immutable_data")) {
    layout.pc_descs.pointer = layout.scopes.pointer = vm.offset({"nmethod::_immutable_data"});
    layout.pc_descs_end = layout.scopes;
    layout.metadata = {vm.offset({"CodeBlob::_mutable_data"}), vm.offset({"CodeBlob::_relocation_size"})};
  } else {
    layout.pc_descs_end = {.offset = vm.offset({"nmethod::_dependencies_offset"})};
    layout.metadata = {.offset = vm.offset({"nmethod::_metadata_offset"})};
  }
  return layout;
}

VmLayout::Method method_layout(VmLookup& vm) {
  return {.const_method = vm.offset({"Method::_constMethod"}),
          .constants = vm.offset({"ConstMethod::_constants"}),
          .flags = vm.offset({"ConstMethod::_flags._flags", "ConstMethod::_flags"}),
          .code_size = vm.offset({"ConstMethod::_code_size"}),
          .name_index = vm.offset({"ConstMethod::_name_index"}),
          .signature_index = vm.offset({"ConstMethod::_signature_index"}),
          .bytecodes = vm.size({"ConstMethod"}),
          .has_line_table = static_cast<uint16_t>(
              vm.constant({"ConstMethodFlags::_misc_has_linenumber_table", "ConstMethod::_has_linenumber_table"})),
          .pool_holder = vm.offset({"ConstantPool::_pool_holder"}),
          .pool_length = vm.offset({"ConstantPool::_length"}),
          .pool_entries = vm.size({"ConstantPool"}),
          .source_file_index =
              vm.offset({"ConstantPool::_source_file_name_index", "InstanceKlass::_source_file_name_index"}),
          .source_file_in_class = !vm.has("ConstantPool::_source_file_name_index"),
          .class_name = vm.offset({"Klass::_name"}),
          .symbol_length = vm.offset({"Symbol::_length"}),
          .symbol_body = vm.offset({"Symbol::_body"})};
}

VmLayout::Thread thread_layout(VmLookup& vm) {
  return {.anchor = vm.offset({"JavaThread::_anchor"}),
          .anchor_sp = vm.offset({"JavaFrameAnchor::_last_Java_sp"}),
          .anchor_pc = vm.offset({"JavaFrameAnchor::_last_Java_pc"}),
          .anchor_fp = vm.offset({"JavaFrameAnchor::_last_Java_fp"}),
          .call_wrapper_anchor = vm.offset({"JavaCallWrapper::_anchor"}),
          .os_thread = vm.offset({"Thread::_osthread", "JavaThread::_osthread"}),
          .tid = vm.offset({"OSThread::_thread_id"}),
          .object = vm.offset({"JavaThread::_threadObj"}),
          .name = static_cast<Offset>(vm.optional(Kind::offset, {"NamedThread::_name"}).value_or(kAbsent)),
          .deoptimized_frames = vm.offset({"JavaThread::_vframe_array_head"}),
          .deoptimized_frame_count = vm.offset({"vframeArray::_frames"})};
}

VmLayout::Compiler compiler_layout(const VmStructs& structs) {
  VmLookup vm(structs);
  const Result<VmLayout::Compiler> layout =
      vm.if_complete(VmLayout::Compiler{.env = vm.offset({"CompilerThread::_env"}),
                                        .task = vm.offset({"ciEnv::_task"}),
                                        .method = vm.offset({"CompileTask::_method"}),
                                        .level = vm.offset({"CompileTask::_comp_level"}),
                                        .osr_bci = vm.offset({"CompileTask::_osr_bci"})});
  return layout ? *layout : VmLayout::Compiler{};
}

VmLayout::Flags flags_layout(VmLookup& vm) {
  return {.table = vm.address({"JVMFlag::flags", "Flag::flags"}),
          .count = vm.address({"JVMFlag::numFlags", "Flag::numFlags"}),
          .size = vm.size({"JVMFlag", "Flag"}),
          .name = vm.offset({"JVMFlag::_name", "Flag::_name"}),
          .value = vm.offset({"JVMFlag::_addr", "Flag::_addr"}),
          .origin = vm.offset({"JVMFlag::_flags", "Flag::_flags"})};
}

}  // namespace

Result<VmLayout> read_vm_layout(const VmStructs& structs) {
  VmLookup vm(structs);
  const Address version_address = vm.address({"Abstract_VM_Version::_vm_major_version"});
  // JDK 8 has one code heap, and counts its JVM's version apart from its own: it would read 25, once it is set.
  const bool is_jdk_8 = vm.has("CodeCache::_heap");
  const int version = is_jdk_8 || version_address == 0 ? 8 : *reinterpret_cast<const int*>(version_address);

  VmLayout layout{.code_cache = code_cache_layout(vm),
                  .blob = blob_layout(vm),
                  .nmethod = nmethod_layout(vm),
                  .method = method_layout(vm),
                  .interpreter = {.code = vm.address({"AbstractInterpreter::_code"}),
                                  .buffer = vm.offset({"StubQueue::_stub_buffer"}),
                                  .buffer_size = vm.offset({"StubQueue::_buffer_limit"}),
                                  .bcp_slot = is_jdk_8 ? slots::kBcpWithoutMirror : slots::kBcp},
                  .thread = thread_layout(vm),
                  .compiler = compiler_layout(structs),
                  .heap = {vm.address({"CompressedOops::_base", "CompressedOops::_narrow_oop._base",
                                       "Universe::_narrow_oop._base"}),
                           vm.address({"CompressedOops::_shift", "CompressedOops::_narrow_oop._shift",
                                       "Universe::_narrow_oop._shift"})},
                  .flags = flags_layout(vm),
                  .call_stub_return = vm.address({"StubRoutines::_call_stub_return_address"}),
                  .excluded_bytes = static_cast<uint8_t>(version >= 20 ? 1 : 0),
                  .has_virtual_threads = vm.has("JavaThread::_vthread")};
  layout.thread.object_is_handle = version >= 16;
  if (is_jdk_8) layout.thread.kind = vm.offset({"OSThread::_interrupted"}) + 4;

  return vm.if_complete(layout);
}

}  // namespace hotseam::hotspot
