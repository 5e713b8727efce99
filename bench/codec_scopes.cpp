// -agentpath:libcodec_scopes.so=FILE: when the JVM ends, writes the integers in its nmethods' scopes data to FILE for
// codec_bench, and prints "NMETHODS THEIR_BYTES SCOPES_BYTES ZERO_BYTES UNREAD_BYTES UNREAD_NMETHODS".
#include <dlfcn.h>
#include <jvmti.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <set>

#include "base/byte_reader.hpp"
#include "base/file.hpp"
#include "hotspot/code/code_cache.hpp"
#include "hotspot/layout/value_layout.hpp"
#include "hotspot/layout/vm_lookup.hpp"
#include "hotspot/vm_layout_reader.hpp"
#include "unwind/remote_memory.hpp"

namespace hotseam::hotspot {
namespace {

// Splits one nmethod's scopes data into its records, which HotSpot finds by offset: scopes, and lists of values.
class Records {
 public:
  Records(std::string_view data, const ValueLayout& layout) : data_(data), layout_(layout) {}

  void scope(uint32_t offset) {
    while (begin(offset)) {
      offset = next();
      next();  // the method
      next();  // the bci
      const std::array lists{next(), next(), next()};
      list(lists[0], false);
      list(lists[1], false);
      list(lists[2], true);
    }
  }

  void list(uint32_t offset, bool of_monitors) {
    if (!begin(offset)) return;
    for (uint32_t left = next(); left > 0 && ok(); --left) {
      if (of_monitors) next();
      value();
      if (of_monitors) flag();
    }
  }

  bool ok() const { return ok_; }
  size_t bytes_read() const { return bytes_read_; }
  // Each record is a count and its integers.
  const std::vector<uint32_t>& words() const { return words_; }

 private:
  enum Code : uint32_t { kLocation, kInt, kOop, kLong, kDouble, kObject, kObjectId, kBox, kMarker, kMerge };

  bool begin(uint32_t offset) {
    if (!ok_ || offset == 0 || !seen_.insert(offset).second) return false;
    at_ = offset;
    count_at_ = words_.size();
    words_.push_back(0);
    return true;
  }

  uint32_t byte() {
    ++bytes_read_;
    ok_ &= at_ < data_.size();
    return ok_ ? static_cast<uint8_t>(data_[at_++]) : 0;
  }

  uint32_t keep(uint32_t number) {
    ++words_[count_at_];
    return words_.emplace_back(ok_ ? number : 0);
  }

  uint32_t next() {
    uint32_t number = 0;
    for (int shift = 0; shift <= 24; shift += 6) {
      const uint32_t part = byte();
      ok_ &= part >= layout_.vm.excluded_bytes;
      number += (part - layout_.vm.excluded_bytes) << shift;
      if (part < 192) break;
    }
    return keep(number);
  }

  // A plain byte in every JDK.
  void flag() { ok_ &= keep(byte()) <= 1; }

  void value() {
    const uint32_t code = next();
    ok_ &= code <= kMerge;
    if (code == kMarker || !ok_) return;
    next();
    if (code == kLong || code == kDouble) next();
    if (code != kObject && code != kBox && code != kMerge) return;
    if (code == kMerge) {
      value();
    } else if (layout_.scopes.has_merges) {
      flag();
    }
    value();
    for (uint32_t left = next(); left > 0 && ok(); --left) value();
  }

  std::string_view data_;
  const ValueLayout& layout_;
  std::set<uint32_t> seen_;
  std::vector<uint32_t> words_;
  size_t at_ = 0;
  size_t count_at_ = 0;
  size_t bytes_read_ = 0;
  bool ok_ = true;
};

// The compilers may still be at work, so every read goes through the kernel and may fail.
class Census {
 public:
  Census(const VmStructs& structs, const ValueLayout& layout) : layout_(layout) {
    VmLookup vm(structs);
    if (!vm.has("nmethod::_immutable_data")) return;
    immutable_size_ = vm.offset({"nmethod::_immutable_data_size"});
    mutable_size_ = vm.offset({"CodeBlob::_mutable_data_size"});
  }

  Status write(const std::string& path) {
    CodeCache(memory_, layout_.vm).for_each_blob([&](Address blob) {
      if (memory_.c_string(Reads(memory_).word(blob + layout_.vm.blob.name)) == "nmethod") add(blob);
      return true;
    });
    std::printf("%zu %zu %zu %zu %zu %zu\n", nmethods_, bytes_, scopes_bytes_, zero_bytes_, unread_bytes_, unread_);
    std::fflush(stdout);
    return replace_file(path, {reinterpret_cast<const char*>(words_.data()), words_.size() * sizeof(uint32_t)});
  }

 private:
  using In = Reads<unwind::RemoteMemory>;

  std::string copy(In& in, Address start, Address end) const {
    if (end - start > 1 << 26) in.fail();
    std::string bytes(in.ok() ? end - start : 0, '\0');
    if (!bytes.empty() && !memory_.copy(start, bytes.data(), bytes.size())) in.fail();
    return bytes;
  }

  void add(Address blob) {
    const VmLayout::Nmethod& at = layout_.vm.nmethod;
    In in(memory_);
    const Address pc_descs = at.pc_descs.in_blob(in, blob);
    const std::string table = copy(in, pc_descs, at.pc_descs_end.in_blob(in, blob));
    size_t size = in.u32(blob + layout_.vm.blob.size);
    Address end = pc_descs;
    if (immutable_size_ != kAbsent) {
      end = BlobPart{at.scopes.pointer, immutable_size_}.in_blob(in, blob);
      size += size_t{in.u32(blob + immutable_size_)} + in.u32(blob + mutable_size_);
    }
    const std::string scopes = copy(in, at.scopes.in_blob(in, blob), end);

    Records records(scopes, layout_);
    for (size_t row = 0; row + at.pc_desc_size <= table.size(); row += at.pc_desc_size) {
      const auto field = [&](Offset offset) { return ByteReader({&table[row + offset], 4}).fixed<uint32_t>(); };
      records.scope(field(at.pc_desc_scope));
      records.list(field(layout_.scopes.pc_desc_objects), false);
    }
    if (!in.ok() || !records.ok() || records.bytes_read() > scopes.size()) {
      ++unread_;
      return;
    }
    ++nmethods_;
    bytes_ += size;
    scopes_bytes_ += scopes.size();
    zero_bytes_ += std::count(scopes.begin(), scopes.end(), static_cast<char>(layout_.vm.excluded_bytes));
    unread_bytes_ += scopes.size() - records.bytes_read();
    words_.insert(words_.end(), records.words().begin(), records.words().end());
  }

  const unwind::RemoteMemory memory_{getpid()};
  const ValueLayout& layout_;
  // Of the parts that later JDKs keep outside the code cache.
  Offset immutable_size_ = kAbsent;
  Offset mutable_size_ = kAbsent;
  std::vector<uint32_t> words_;
  size_t nmethods_ = 0, bytes_ = 0, scopes_bytes_ = 0, zero_bytes_ = 0, unread_bytes_ = 0, unread_ = 0;
};

Status take_census(const std::string& path) {
  const Result<VmStructs> structs = VmStructs::of(dlopen("libjvm.so", RTLD_LAZY | RTLD_NOLOAD));
  if (!structs) return structs.error();
  const Result<VmLayout> vm = read_vm_layout(*structs);
  if (!vm) return vm.error();
  const Result<ValueLayout> layout = read_value_layout(*structs, *vm);
  if (!layout) return layout.error();
  return Census(*structs, *layout).write(path);
}

void JNICALL at_end(jvmtiEnv* jvmti, JNIEnv* /*jni*/) {
  void* path = nullptr;
  jvmti->GetEnvironmentLocalStorage(&path);
  const Status status = take_census(static_cast<const char*>(path));
  if (status) return;
  std::fprintf(stderr, "error: %s\n", status.error().message.c_str());
  _exit(1);
}

}  // namespace
}  // namespace hotseam::hotspot

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, void* /*reserved*/) {
  jvmtiEnv* jvmti = nullptr;
  if (options == nullptr || vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_1_0) != JNI_OK) return JNI_ERR;
  const jvmtiEventCallbacks callbacks{.VMDeath = hotseam::hotspot::at_end};
  jvmti->SetEnvironmentLocalStorage(strdup(options));
  jvmti->SetEventCallbacks(&callbacks, sizeof callbacks);
  return jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, nullptr);
}
