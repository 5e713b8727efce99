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
  return {.method = vm.offset({"nmethod::_method", "CompiledMethod::_method"}),
          .compile_id = vm.offset({"nmethod::_compile_id"}),
          .tier = vm.offset({"nmethod::_comp_level"}),
          .entry_bci = vm.offset({"nmethod::_entry_bci"})};
}

void add_scopes(VmLookup& vm, VmLayout& whole) {
  VmLayout::Nmethod& layout = whole.nmethod;
  layout.pc_descs = {.offset = vm.offset({"nmethod::_scopes_pcs_offset"})};
  layout.scopes = vm.part("CompiledMethod::_scopes_data_begin", {"nmethod::_scopes_data_offset"});
  layout.pc_desc_size = vm.size({"PcDesc"});
  layout.pc_desc_pc = vm.offset({"PcDesc::_pc_offset"});
  layout.pc_desc_scope = vm.offset({"PcDesc::_scope_decode_offset"});
  // JDK 23 has moved the debug information out of the code cache, and JDK 25 the metadata.
  if (!vm.has("nmethod::_immutable_data")) {
    layout.pc_descs_end = {.offset = vm.offset({"nmethod::_dependencies_offset"})};
    layout.metadata = {.offset = vm.offset({"nmethod::_metadata_offset"})};
    return;
  }
  layout.pc_descs.pointer = layout.scopes.pointer = vm.offset({"nmethod::_immutable_data"});
  layout.pc_descs_end = layout.scopes;
  layout.metadata = vm.has("nmethod::_metadata_offset")
                        ? BlobPart{.offset = vm.offset({"CodeBlob::_data_offset"}),
                                   .short_offset = vm.offset({"nmethod::_metadata_offset"})}
                        : BlobPart{vm.offset({"CodeBlob::_mutable_data"}), vm.offset({"CodeBlob::_relocation_size"})};
}

void add_deopt_handlers(VmLookup& vm, VmLayout& whole) {
  VmLayout::Nmethod& layout = whole.nmethod;
  layout.original_pc_slot = vm.offset({"nmethod::_orig_pc_offset"});
  // From JDK 26 on, one handler serves method handles too.
  if (vm.has("nmethod::_deopt_handler_entry_offset")) {
    layout.deopt_handler = {.offset = vm.offset({"nmethod::_deopt_handler_entry_offset"})};
    layout.method_handle_deopt_handler = layout.deopt_handler;
    return;
  }
  layout.deopt_handler = vm.part("CompiledMethod::_deopt_handler_begin",
                                 {"nmethod::_deopt_handler_offset", "nmethod::_deoptimize_offset"});
  layout.method_handle_deopt_handler = vm.part("CompiledMethod::_deopt_mh_handler_begin",
                                               {"nmethod::_deopt_mh_handler_offset", "nmethod::_deoptimize_mh_offset"});
}

VmLayout::Method method_layout(VmLookup& vm) {
  return {.const_method = vm.offset({"Method::_constMethod"}),
          .constants = vm.offset({"ConstMethod::_constants"}),
          .flags = vm.offset({"ConstMethod::_flags._flags", "ConstMethod::_flags"}),
          .code_size = vm.offset({"ConstMethod::_code_size"}),
          .name_index = vm.offset({"ConstMethod::_name_index"}),
          .signature_index = vm.offset({"ConstMethod::_signature_index"}),
          .bytecodes = vm.size({"ConstMethod"}),
          .pool_holder = vm.offset({"ConstantPool::_pool_holder"}),
          .pool_length = vm.offset({"ConstantPool::_length"}),
          .pool_entries = vm.size({"ConstantPool"}),
          .class_name = vm.offset({"Klass::_name"}),
          .symbol_length = vm.offset({"Symbol::_length"}),
          .symbol_body = vm.offset({"Symbol::_body"})};
}

void add_lines(VmLookup& vm, VmLayout& layout) {
  layout.method.has_line_table = static_cast<uint16_t>(
      vm.constant({"ConstMethodFlags::_misc_has_linenumber_table", "ConstMethod::_has_linenumber_table"}));
}

void add_source_files(VmLookup& vm, VmLayout& layout) {
  layout.method.source_file_index =
      vm.offset({"ConstantPool::_source_file_name_index", "InstanceKlass::_source_file_name_index"});
  layout.method.source_file_in_class = !vm.has("ConstantPool::_source_file_name_index");
}

VmLayout::Thread thread_layout(VmLookup& vm) {
  return {.anchor = vm.offset({"JavaThread::_anchor"}),
          .anchor_sp = vm.offset({"JavaFrameAnchor::_last_Java_sp"}),
          .anchor_pc = vm.offset({"JavaFrameAnchor::_last_Java_pc"}),
          .anchor_fp = vm.offset({"JavaFrameAnchor::_last_Java_fp"}),
          .call_wrapper_anchor = vm.offset({"JavaCallWrapper::_anchor"}),
          .os_thread = vm.offset({"Thread::_osthread", "JavaThread::_osthread"}),
          .tid = vm.offset({"OSThread::_thread_id"}),
          .name = static_cast<Offset>(vm.optional(Kind::offset, {"NamedThread::_name"}).value_or(kAbsent))};
}

void add_objects(VmLookup& vm, VmLayout& layout) {
  layout.thread.object = vm.offset({"JavaThread::_threadObj"});
  layout.heap = {
      vm.address({"CompressedOops::_base", "CompressedOops::_narrow_oop._base", "Universe::_narrow_oop._base"}),
      vm.address({"CompressedOops::_shift", "CompressedOops::_narrow_oop._shift", "Universe::_narrow_oop._shift"})};
}

void add_deoptimizing(VmLookup& vm, VmLayout& layout) {
  layout.deoptimizing = {.array = vm.offset({"JavaThread::_vframe_array_head"}),
                         .frame_count = vm.offset({"vframeArray::_frames"}),
                         .original = vm.offset({"vframeArray::_original"}),
                         .caller = vm.offset({"vframeArray::_caller"})};
}

void add_compiler(VmLookup& vm, VmLayout& layout) {
  layout.compiler = {.env = vm.offset({"CompilerThread::_env"}),
                     .task = vm.offset({"ciEnv::_task"}),
                     .method = vm.offset({"CompileTask::_method"}),
                     .level = vm.offset({"CompileTask::_comp_level"}),
                     .osr_bci = vm.offset({"CompileTask::_osr_bci"})};
}

void add_flags(VmLookup& vm, VmLayout& layout) {
  layout.flags = {.table = vm.address({"JVMFlag::flags", "Flag::flags"}),
                  .count = vm.address({"JVMFlag::numFlags", "Flag::numFlags"}),
                  .size = vm.size({"JVMFlag", "Flag"}),
                  .name = vm.offset({"JVMFlag::_name", "Flag::_name"}),
                  .value = vm.offset({"JVMFlag::_addr", "Flag::_addr"}),
                  .origin = vm.offset({"JVMFlag::_flags", "Flag::_flags"})};
}

// What a walk can do without.
struct OptionalPart {
  void (*add)(VmLookup&, VmLayout&);
  std::string_view loss;
};
constexpr std::array kOptionalParts{
    OptionalPart{add_scopes, "compiled code has no inlined methods and no lines"},
    OptionalPart{add_deopt_handlers, "a frame that awaits deoptimization has no inlined methods and no line"},
    OptionalPart{add_lines, "Java frames have no lines"},
    OptionalPart{add_source_files, "Java frames have no source files"},
    OptionalPart{add_objects, "Java's objects cannot be read, such as the names of threads"},
    OptionalPart{add_deoptimizing, "a stack may be broken while its frames are deoptimized"},
    OptionalPart{add_compiler, "the compilers' samples name no method"},
    OptionalPart{add_flags,
                 "its flags are unknown, and lines in compiled code are rough without "
                 "-XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints"}};

}  // namespace

Result<VmLayout> read_vm_layout(const VmStructs& structs, std::vector<Lack>* lacks) {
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
                                  .buffer_size = vm.offset({"StubQueue::_buffer_limit"})},
                  .thread = thread_layout(vm),
                  .call_stub_return = vm.address({"StubRoutines::_call_stub_return_address"}),
                  .excluded_bytes = static_cast<uint8_t>(version >= 20 ? 1 : 0),
                  .has_virtual_threads = version >= 19,
                  .may_invalidate_by_word = version < 17};
  // JDK 9 and 10 have not set their version yet when an agent starts.
  set_conventions(is_jdk_8 ? 8 : std::max(version, 9), layout.interpreter);
  layout.thread.object_is_handle = version >= 16;
  if (is_jdk_8) layout.thread.kind = vm.offset({"OSThread::_interrupted"}) + 4;

  for (const OptionalPart& part : kOptionalParts) {
    VmLookup optional(structs);
    VmLayout with_part = layout;
    part.add(optional, with_part);
    if (optional.missing().empty()) {
      layout = with_part;
    } else if (lacks != nullptr) {
      lacks->push_back({optional.missing(), part.loss});
    }
  }
  return vm.if_complete(layout);
}

}  // namespace hotseam::hotspot
