#include "tests/hotspot/fake_jvm.hpp"

#include <sys/mman.h>

namespace hotseam::test {
namespace {

using hotspot::BlobPart;
using hotspot::VmLayout;

constexpr Address kData = 0x10'0000;
constexpr Address kCode = 0x4000'0000;
constexpr Address kCodeSize = 0x8000;
constexpr Address kBlockSize = 1024;
constexpr uint32_t kSegmentBits = 6;
constexpr Address kReturnEntry = 0x220;  // in the interpreter: where Java callees return to
constexpr Address kCallOut = 0x260;      // and where the JVM's own functions do

VmLayout layout_of(Dialect dialect) {
  const bool old = dialect == Dialect::jdk8;
  const auto part = [&](hotspot::Offset offset) { return old ? BlobPart{.offset = offset} : BlobPart{96, offset}; };
  VmLayout layout;
  layout.code_cache = {.one_heap = old,
                       .array_length = 4,
                       .array_data = 8,
                       .reserved_start = 8,
                       .reserved_end = 16,
                       .segment_map = 24,
                       .segment_bits = 32,
                       .block_used = -8,
                       .block_header_size = 16};
  layout.blob = {.name = 8,
                 .size = 16,
                 .frame_words = 20,
                 .frame_complete = 24,
                 .code = old ? BlobPart{.offset = 28} : BlobPart{.pointer = 104}};
  layout.nmethod = {.method = 32,
                    .compile_id = 40,
                    .tier = 44,
                    .entry_bci = 48,
                    .original_pc_slot = 52,
                    .deopt_handler = {.offset = 56},
                    .method_handle_deopt_handler = {.offset = 60},
                    .pc_descs = part(64),
                    .pc_descs_end = part(68),
                    .scopes = part(68),
                    .metadata = part(72),
                    .pc_desc_size = 16,
                    .pc_desc_pc = 0,
                    .pc_desc_scope = 4};
  layout.method = {.const_method = 8,
                   .constants = 8,
                   .flags = 16,
                   .code_size = 18,
                   .name_index = 20,
                   .signature_index = 22,
                   .bytecodes = 56,
                   .has_line_table = 4,
                   .pool_holder = 8,
                   .pool_length = 16,
                   .pool_entries = 32,
                   .source_file_index = 20,
                   .source_file_in_class = old,
                   .class_name = 8,
                   .symbol_length = 4,
                   .symbol_body = 6};
  layout.interpreter = {.buffer = 8, .buffer_size = 16};
  hotspot::set_conventions(old ? 8 : 25, layout.interpreter);
  layout.thread = {.anchor = 64, .anchor_sp = 0, .anchor_pc = 8, .anchor_fp = 16, .call_wrapper_anchor = 32};
  layout.deoptimizing = {.array = 96, .frame_count = 8, .original = 16, .caller = 64};
  layout.excluded_bytes = old ? 0 : 1;
  layout.has_virtual_threads = !old;
  return layout;
}

uint32_t folded(int32_t value) {
  return value >= 0 ? 2 * value : -2 * value - 1;
}

}  // namespace

FakeJvm::FakeJvm(Dialect dialect)
    : layout(layout_of(dialect)), dialect_(dialect), next_data_(kData), next_blob_(kCode) {
  memory.map(kData, 0x2'0000);
  memory.map(kCode, kCodeSize);
  create_code_cache();
  thread = allocate(128);

  const std::string dispatch = hex(processor::kDispatch);
  const std::string call = hex(processor::kCall);
  interpreter = stub("Interpreter", "", 0);
  memory.write(interpreter + kReturnEntry, hex(processor::kAfterJavaCall) + dispatch);
  memory.write(interpreter + kCallOut - call.size(), call + dispatch);
  const Address queue = allocate(24);
  memory.put(layout.interpreter.code = allocate(8), queue);
  memory.put(queue + layout.interpreter.buffer, interpreter);
  memory.put<uint32_t>(queue + layout.interpreter.buffer_size, 0x300);

  memory.put(layout.call_stub_return = allocate(8),
             stub("call stub", call + hex(processor::kLeaveFourteenWords), 0) + call.size());

  // A stack is full of what earlier calls left. A walk that strays finds frames that look right.
  const Address stale = method("Stale.frame");
  const Address stale_return = nmethod({.method = stale, .scopes = {{16, {{stale, 1}}}}}) + 16;
  for (Address at = kStack; at < kStackEnd; at += kWord) memory.put(at, stale_return);
}

void FakeJvm::create_code_cache() {
  VmLayout::CodeCache& cache = layout.code_cache;
  segment_map_ = allocate(kCodeSize >> kSegmentBits);
  memory.write(segment_map_, std::string(kCodeSize >> kSegmentBits, '\xff'));
  const auto heap = [&](Address start, Address end) {
    const Address record = allocate(40);
    memory.put(record + cache.reserved_start, start);
    memory.put(record + cache.reserved_end, end);
    memory.put(record + cache.segment_map, segment_map_ + ((start - kCode) >> kSegmentBits));
    memory.put<uint32_t>(record + cache.segment_bits, kSegmentBits);
    return record;
  };
  cache.heaps = allocate(8);
  if (cache.one_heap) return memory.put(cache.heaps, heap(kCode, kCode + kCodeSize));
  const Address array = allocate(32);
  memory.put(cache.heaps, array);
  memory.put<uint32_t>(array + cache.array_length, 2);
  memory.put(array + cache.array_data, array + 16);
  memory.put(array + 16, heap(kCode + 4 * kBlockSize, kCode + kCodeSize));
  memory.put(array + 24, heap(kCode, kCode + 4 * kBlockSize));
}

Address FakeJvm::allocate(size_t size) {
  return std::exchange(next_data_, next_data_ + (size + 15) / 8 * 8);
}

Address FakeJvm::symbol(const std::string& text) {
  const Address address = allocate(6 + text.size());
  memory.put<uint16_t>(address + layout.method.symbol_length, text.size());
  memory.write(address + layout.method.symbol_body, text);
  return address;
}

// UNSIGNED5, from its definition: a low byte ends a number, and each high byte carries six bits.
void FakeJvm::append_number(std::string& stream, uint32_t value) const {
  const uint32_t low_values = 192 - layout.excluded_bytes;
  for (int i = 0; i < 4 && value >= low_values; ++i) {
    value -= low_values;
    stream += static_cast<char>(192 + value % 64);
    value /= 64;
  }
  stream += static_cast<char>(value + layout.excluded_bytes);
}

Address FakeJvm::method(const std::string& name, uint16_t code_size, std::vector<LineEntry> lines, Address at) {
  if (lines.empty() && code_size != 0) lines = {{0, 100}, {10, 101}, {20, 102}, {30, 103}};
  std::string table;
  LineEntry last{0, 0};
  for (const LineEntry& entry : lines) {
    const auto bci_step = static_cast<uint32_t>(entry.bci - last.bci);
    const auto line_step = static_cast<uint32_t>(entry.line - last.line);
    const uint32_t both = bci_step << 3 | line_step;
    const bool is_short = bci_step < 32 && line_step < 8 && both != 0 && both != 0xff;
    table += static_cast<char>(is_short ? both : 0xff);
    if (!is_short) append_number(table, folded(entry.bci - last.bci));
    if (!is_short) append_number(table, folded(entry.line - last.line));
    last = entry;
  }

  const VmLayout::Method& in = layout.method;
  const Address method = at != 0 ? at : allocate(128 + in.bytecodes + code_size + table.size() + 1);
  const Address holder = method + 16;
  const Address pool = method + 48;
  const Address const_method = method + 128;
  const std::string class_name = name.substr(0, name.find('.'));
  memory.put(method + in.const_method, const_method);
  memory.put(const_method + in.constants, pool);
  memory.put<uint16_t>(const_method + in.flags, lines.empty() ? 0 : in.has_line_table);
  memory.put<uint16_t>(const_method + in.code_size, code_size);
  memory.put<uint16_t>(const_method + in.name_index, 1);
  memory.put<uint16_t>(const_method + in.signature_index, 2);
  memory.write(const_method + in.bytecodes + code_size, table + '\0');
  memory.put(pool + in.pool_holder, holder);
  memory.put<int32_t>(pool + in.pool_length, 4);
  memory.put(pool + in.pool_entries + kWord, symbol(name.substr(name.find('.') + 1)));
  memory.put(pool + in.pool_entries + 2 * kWord, symbol("(IJ)V"));
  memory.put(pool + in.pool_entries + 3 * kWord, symbol(class_name + ".java"));
  memory.put<uint16_t>((in.source_file_in_class ? holder : pool) + in.source_file_index, 3);
  memory.put(holder + in.class_name, symbol(class_name));
  return method;
}

Address FakeJvm::stub(const std::string& name, const std::string& code, int frame_words, Address at) {
  const Address header = layout.code_cache.block_header_size;
  const Address block = at != 0 ? at - kBlobHeader - header : std::exchange(next_blob_, next_blob_ + kBlockSize);
  for (uint8_t segment = 0; segment < kBlockSize >> kSegmentBits; ++segment) {
    memory.put<uint8_t>(segment_map_ + ((block - kCode) >> kSegmentBits) + segment, segment);
  }
  const Address blob = block + header;
  const Address text = allocate(name.size() + 1);
  memory.write(text, name);
  memory.put<uint8_t>(blob + layout.code_cache.block_used, 1);
  memory.put(blob + layout.blob.name, text);
  memory.put<uint32_t>(blob + layout.blob.size, kBlockSize - header);
  memory.put<uint32_t>(blob + layout.blob.frame_words, frame_words);
  if (dialect_ == Dialect::jdk8) memory.put<int32_t>(blob + layout.blob.code.offset, kBlobHeader);
  if (dialect_ != Dialect::jdk8) memory.put(blob + layout.blob.code.pointer, blob + kBlobHeader);
  memory.write(blob + kBlobHeader, code + repeated(processor::kTrap, kBlockSize - header - kBlobHeader - code.size()));
  return blob + kBlobHeader;
}

Address FakeJvm::nmethod(const FakeNmethod& nmethod, Address at) {
  const std::string call = hex(processor::kCall);
  std::string code = nmethod.code;
  for (int i = 0; nmethod.code.empty() && i < 8; ++i) code += repeated(processor::kNop, 16 - call.size()) + call;
  if (nmethod.code.empty()) code += hex(processor::kLeaveSixWords);
  const bool is_wrapper = memory.text({memory.word(nmethod.method + 8) + layout.method.code_size, 2}) == hex("00 00");
  const Address blob = stub(is_wrapper ? "native nmethod" : "nmethod", code, kFrameWords, at) - kBlobHeader;

  // The table has a sentinel at each end, and the stream's offset 0 stands for no scope.
  std::vector<std::array<int32_t, 4>> pc_descs{{-1, 0}};
  std::vector<Address> metadata;
  std::string stream = "\xff";
  for (const auto& [offset, scopes] : nmethod.scopes) {
    uint32_t caller = 0;
    for (const FakeScope& scope : scopes) {
      metadata.push_back(scope.method);
      append_number(stream, std::exchange(caller, stream.size()));
      append_number(stream, metadata.size());
      append_number(stream, scope.bci + 1);
      stream += std::string(3, static_cast<char>(layout.excluded_bytes));  // no locals, expressions or monitors
    }
    pc_descs.push_back({offset, static_cast<int32_t>(caller)});
  }
  pc_descs.push_back({kBlockSize, 0});

  const Address metadata_at = allocate(metadata.size() * kWord);
  for (size_t i = 0; i < metadata.size(); ++i) memory.put(metadata_at + i * kWord, metadata[i]);
  const Address table = allocate(pc_descs.size() * 16 + stream.size());
  memory.write(table, std::string(reinterpret_cast<const char*>(pc_descs.data()), pc_descs.size() * 16) + stream);

  const VmLayout::Nmethod& in = layout.nmethod;
  const Address base = dialect_ == Dialect::jdk8 ? blob : kData;
  if (dialect_ != Dialect::jdk8) memory.put(blob + in.scopes.pointer, base);
  memory.put<uint32_t>(blob + in.pc_descs.offset, table - base);
  memory.put<uint32_t>(blob + in.scopes.offset, table + pc_descs.size() * 16 - base);
  memory.put<uint32_t>(blob + in.metadata.offset, metadata_at - base);
  memory.put<int16_t>(blob + layout.blob.frame_complete, nmethod.frame_complete);
  memory.put(blob + in.method, nmethod.method);
  memory.put<uint32_t>(blob + in.compile_id, ++compile_id_);
  memory.put<Tier>(blob + in.tier, nmethod.tier);
  memory.put<int32_t>(blob + in.entry_bci, nmethod.osr ? 7 : -1);
  memory.put<int32_t>(blob + in.original_pc_slot, kOriginalPcSlot);
  memory.put<int32_t>(blob + in.deopt_handler.offset, kBlobHeader + kDeoptHandler);
  memory.put<int32_t>(blob + in.method_handle_deopt_handler.offset, kBlobHeader + kDeoptHandler + 16);
  return blob + kBlobHeader;
}

void FakeJvm::call_into_java() {
  const Address wrapper = allocate(64);
  const Address anchor = thread + layout.thread.anchor;
  memory.write(wrapper + layout.thread.call_wrapper_anchor, memory.text({anchor, 24}));
  memory.write(anchor, std::string(24, '\0'));
  push(pc);
  push(fp());
  fp() = sp();
  sp() -= 96;
  memory.put(fp() + hotspot::kCallWrapperSlot, wrapper);
  pc = memory.word(layout.call_stub_return);
}

void FakeJvm::call_interpreted(Address method, int32_t bci) {
  const Address caller_sp = sp();
  sp() -= 3 * kWord;  // locals
  push(pc);
  push(fp());
  fp() = sp();
  sp() -= 96;
  memory.put(fp() - 8, caller_sp);
  memory.put(fp() - 16, sp());
  memory.put(fp() - 24, method);
  memory.put(fp() + layout.interpreter.bcp_slot, bytecodes_of(method) + bci);
  pc = interpreter + kReturnEntry;
}

void FakeJvm::call_blob(Address return_address, int frame_words) {
  push(pc);
  push(fp());
  sp() -= (frame_words - 2) * kWord;
  fp() = 0x4321;
  pc = return_address;
}

void FakeJvm::set_anchor(bool with_pc) {
  if (pc == interpreter + kReturnEntry) {
    pc = interpreter + kCallOut;
    memory.put(fp() - 16, 0);
  }
  const Address anchor = thread + layout.thread.anchor;
  memory.put(anchor + layout.thread.anchor_sp, sp());
  memory.put(anchor + layout.thread.anchor_pc, with_pc ? pc : 0);
  memory.put(anchor + layout.thread.anchor_fp, fp());
}

Observer::Observer(FakeJvm& jvm)
    : jvm_(jvm),
      cache_(static_cast<hotspot::WalkCache*>(
          mmap(nullptr, sizeof *cache_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
  if (cache_ == MAP_FAILED) throw std::bad_alloc();
  madvise(cache_, sizeof *cache_, MADV_NOHUGEPAGE);
}

Observer::~Observer() {
  munmap(cache_, sizeof *cache_);
}

void Observer::forget() {
  madvise(cache_, sizeof *cache_, MADV_DONTNEED);
  definitions.clear();
  signatures_and_files.clear();
  modules.clear();
}

WalkResult Observer::walk(size_t room) {
  std::vector<Id> sites(room);
  hotspot::InlineBuffer buffer;
  const unwind::Frame top = jvm_.interrupt();
  WalkResult result{hotspot::Walker(jvm_.memory, jvm_.layout, jvm_.loader, *cache_, *this, buffer)
                        .walk(top, jvm_.thread, sites, &jvm_.threads)};
  const auto add = [&](std::string_view text) { result.text.append(result.text.empty() ? "" : " | ").append(text); };
  for (size_t i = 0; i <= result.count; ++i) {
    if (result.unwalked && result.unwalked->position == i) add("(libunwind)");
    if (i < result.count) add(definitions.at(sites.at(i) - 1));
  }
  if (result.end != WalkEnd::whole) add(root_marker(result.end));
  return result;
}

Observer::Id Observer::define(std::string text) {
  definitions.push_back(std::move(text));
  return definitions.size();
}

Observer::Id Observer::define_module(const unwind::ModuleImage& image, unwind::TextRef path) {
  modules.push_back(jvm_.memory.text(path) + " of " + jvm_.memory.text(image.build_id) + " at " +
                    std::to_string(image.bias) + " to " + std::to_string(image.range.end));
  return define(jvm_.memory.text(path));
}

Observer::Id Observer::define_native_site(Id /*module*/, Address file_address) {
  constexpr std::array kFunctions{"first", "plain", "complex", "uncharted"};
  const Address function = (file_address - 0x1000) / 0x100;
  return define(function < kFunctions.size() ? kFunctions[function] : "elsewhere");
}

Observer::Id Observer::define_method(const hotspot::MethodNames& names) {
  signatures_and_files.push_back(jvm_.memory.text(names.signature) + " " + jvm_.memory.text(names.source_file));
  return define(jvm_.memory.text(names.class_name) + "." + jvm_.memory.text(names.name));
}

Observer::Id Observer::define_java_site(Tier tier, bool osr, std::span<const hotspot::SiteFrame> innermost_first,
                                        hotspot::SiteOrigin /*origin*/) {
  constexpr std::array kTiers{"int", "c1", "c1-counting", "c1-profiling", "c2", "native"};
  std::string text = std::string(kTiers.at(static_cast<size_t>(tier))) + (osr ? "-osr" : "");
  char separator = ' ';
  for (const hotspot::SiteFrame& frame : innermost_first) {
    text += std::exchange(separator, '<') + definitions.at(frame.method - 1);
    if (frame.bci != -1 || frame.line != 0) text += "@" + std::to_string(frame.bci) + ":" + std::to_string(frame.line);
  }
  return define(text);
}

Observer::Id Observer::define_stub_site(unwind::TextRef blob_name, Address /*pc*/) {
  return define(jvm_.memory.text(blob_name));
}

}  // namespace hotseam::test
