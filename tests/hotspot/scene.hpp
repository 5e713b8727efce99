#pragma once

#include <boost/test/unit_test.hpp>

#include "tests/hotspot/fake_jvm.hpp"

namespace hotseam::test {

// A thread that has entered Java, in each dialect.
struct Scene : FakeJvm {
  explicit Scene(Dialect dialect) : FakeJvm(dialect) {
    call_native(kPlain);
    call_into_java();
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
  }

  Observer observer{*this};
};

}  // namespace hotseam::test
