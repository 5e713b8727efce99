// A JVM on paper: metadata, a code cache and a thread, laid out as its VmLayout says.
#pragma once

#include "hotspot/walk/walker.hpp"
#include "tests/unwind/fake_process.hpp"

namespace hotseam::test {

// The two ends of what the walker supports: they differ in every choice that a VmLayout has.
enum class Dialect { jdk8, jdk25 };
inline constexpr std::array kDialects{Dialect::jdk8, Dialect::jdk25};

struct LineEntry {
  int32_t bci;
  int32_t line;
};

struct FakeScope {
  Address method;
  int32_t bci;
};

struct FakeNmethod {
  Address method = 0;
  Tier tier = Tier::c2;
  bool osr = false;
  std::map<int32_t, std::vector<FakeScope>> scopes;  // by code offset, the outermost first
  std::string code;                                  // if empty, a call ends at each of the offsets 16 to 128
  int16_t frame_complete = 0;
};

class FakeJvm : public FakeProcess {
 public:
  static constexpr int kFrameWords = 6;        // of every nmethod
  static constexpr int kDeoptHandler = 0x100;  // its offset in every nmethod's code
  static constexpr int kOriginalPcSlot = 8;
  static constexpr int kBlobHeader = 128;

  explicit FakeJvm(Dialect dialect);

  Address allocate(size_t size);
  // `name` is Class.method. With no code it is native. Unless `lines` says otherwise, bci 10 * n starts line 100 + n.
  Address method(const std::string& name, uint16_t code_size = 40, std::vector<LineEntry> lines = {}, Address at = 0);
  Address bytecodes_of(Address method) const { return memory.word(method + 8) + layout.method.bytecodes; }

  // These give the address of the code. With `at`, it replaces the code there.
  Address stub(const std::string& name, const std::string& code, int frame_words, Address at = 0);
  Address nmethod(const FakeNmethod& nmethod, Address at = 0);
  void free_blob(Address code) { memory.put<uint8_t>(code - kBlobHeader + layout.code_cache.block_used, 0); }

  // Each has the present frame call a new one, which comes to a call of its own.
  void call_into_java();
  void call_interpreted(Address method, int32_t bci);
  void call_blob(Address return_address, int frame_words = kFrameWords);
  // The present frame is about to call out of Java.
  void set_anchor(bool with_pc = true);

  hotspot::VmLayout layout;
  hotspot::ThreadLayout threads;
  Address thread = 0;
  Address interpreter = 0;  // the first 512 bytes are free for a test's own code

 private:
  Address symbol(const std::string& text);
  void append_number(std::string& stream, uint32_t value) const;
  void create_code_cache();

  Dialect dialect_;
  Address next_data_;
  Address next_blob_;
  Address segment_map_ = 0;
  uint32_t compile_id_ = 0;
};

struct WalkResult : hotspot::Walk {
  // From the leaf, such as "c2 A.inlined@3:100<A.outer@12:101 | call stub | first", with the root marker last.
  std::string text;
};

// Walks a FakeJvm, and keeps its cache and what was defined from one walk to the next.
class Observer final : public hotspot::Catalog {
 public:
  using Id = unwind::Id;

  explicit Observer(FakeJvm& jvm);
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  ~Observer();

  WalkResult walk(size_t room = 64);
  // Makes it as new.
  void forget();

  Id define_module(const unwind::ModuleImage& image, unwind::TextRef path) override;
  Id define_native_site(Id module, Address file_address) override;
  Id define_method(const hotspot::MethodNames& names) override;
  Id define_java_site(Tier tier, bool osr, std::span<const hotspot::SiteFrame> innermost_first,
                      hotspot::SiteOrigin origin) override;
  Id define_stub_site(unwind::TextRef blob_name, Address pc) override;
  Id define_mark(std::string_view text) override { return define(std::string(text)); }

  std::vector<std::string> definitions;
  std::vector<std::string> signatures_and_files;
  std::vector<std::string> modules;

 private:
  Id define(std::string text);

  FakeJvm& jvm_;
  hotspot::WalkCache* cache_;  // pages of its own, which are quick to clear
};

}  // namespace hotseam::test
