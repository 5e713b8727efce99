#pragma once

#include <boost/test/unit_test.hpp>

#include "tests/hotspot/fake_jvm.hpp"

namespace hotseam::test {

// Amid a prologue or a stub, the caller is guessed, and memory that cannot be read refutes a guess. So one read that
// fails where it should not can lead to another guess. Nothing of that may be kept.
enum class Reading { certain, guessed };

// A failed read may cost frames, with a reason. A stack that is called whole is the true one, and so is the next
// walk's.
std::string fault_in_walks_with_failed_reads(FakeJvm& jvm, Reading reading);

// A thread that has entered Java, in each dialect.
struct Scene : FakeJvm {
  explicit Scene(Dialect dialect) : FakeJvm(dialect) {
    call_native(kPlain);
    call_into_java();
    // One dialect has all the short cuts, and the other none that a JVM can lack.
    if (dialect == Dialect::jdk8) return;
    loader.last_lasting_link = kLink;
    layout.started = {read_code_extent(memory, layout), allocate(8)};
    layout.has_started = true;
  }

  void pass_safepoint() {
    if (const Address count = layout.started.safepoint_count) memory.put(count, memory.word(count) + 1);
  }

  void call_compiled(const std::string& name, int32_t bci, Tier tier = Tier::c2, bool osr = false) {
    const Address compiled = method(name);
    call_blob(nmethod({compiled, tier, osr, {{16, {{compiled, bci}}}}}) + 16);
  }

  // Compares a walk with `inner` and the frames that every scene has. The second walk is from the cache.
  void expect(const std::string& inner) {
    const std::string expected = inner + (inner.empty() ? "" : " | ") + "call stub | plain | first";
    BOOST_CHECK_EQUAL(observer.walk().text, expected);
    const size_t defined = observer.definitions.size();
    BOOST_CHECK_EQUAL(observer.walk().text, expected);
    BOOST_CHECK_EQUAL(observer.definitions.size(), defined);
    if (reading) BOOST_CHECK_EQUAL(fault_in_walks_with_failed_reads(*this, *reading), "");
  }

  Observer observer{*this};
  std::optional<Reading> reading = Reading::certain;  // empty: `expect` lets no read fail
};

}  // namespace hotseam::test
