// The class reader on hand-built classes, and the reader of other processes on this one.
#include "hotspot/heap/class_view.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <boost/test/unit_test.hpp>
#include <random>

#include "tests/unwind/fake_process.hpp"
#include "unwind/common/dynamic_symbols.hpp"
#include "unwind/remote_memory.hpp"

namespace hotseam::test {
namespace {

// Object has the subclasses Shape, an array and Other. Shape has the subclass Circle.
struct PaperClasses {
  static constexpr Address kRoot = 0x1000;
  static constexpr Address kObject = 0x1100;
  static constexpr Address kShape = 0x1200;
  static constexpr Address kCircle = 0x1300;
  static constexpr Address kArray = 0x1400;
  static constexpr Address kOther = 0x1500;
  static constexpr Address kPool = 0x1600;
  static constexpr Address kVmSymbols = 0x1700;
  static constexpr Address kFields = 0x1800;
  static constexpr Address kSymbols = 0x1900;

  explicit PaperClasses(bool is_stream) {
    metadata.fields_are_stream = is_stream;
    memory.map(kRoot, 0x1000);
    memory.put(kRoot, kObject);
    for (const Address child : {kOther, kArray, kShape}) link(child, kObject);
    link(kCircle, kShape);
    memory.put<int32_t>(kArray + metadata.layout_helper, -1);
    memory.put<int32_t>(kShape + metadata.layout_helper, 80'001);

    memory.put(kShape + metadata.constants, kPool);
    memory.put<int32_t>(kPool, 5);
    Address symbol = kSymbols;
    const auto add_symbols = [&](Address entry, std::initializer_list<std::string_view> texts) {
      for (const std::string_view text : texts) {
        memory.put(entry += kWord, symbol += 32);
        memory.put<uint16_t>(symbol, text.size());
        memory.write(symbol + 2, text);
      }
    };
    add_symbols(kPool + kWord, {"names", "[I", "COUNT", "I"});
    add_symbols(kVmSymbols, {"hidden", "J"});

    // A generic field, a static one with an initial value, and an injected one at an offset past 16 bits.
    const std::string fields = is_stream ? hex("03 02 02 03 11 01 05 04 04 05 71 09 02 03 02 03 f1 c3 0e 01 03 00")
                                         : hex("00 08 01 00 02 00 00 00 41 00 00 00 08 00 03 00 04 00 02 00 c1 01 "
                                               "00 00 00 04 01 00 02 00 00 00 c1 05 04 00 03 00");
    memory.put(kShape + metadata.fields, kFields);
    memory.put<uint32_t>(kFields, is_stream ? fields.size() : fields.size() / 2);
    memory.write(kFields + 4, fields);
    // Two words of vtable, one of itable, and two oop maps.
    memory.put<std::array<uint32_t, 3>>(kShape + metadata.vtable_size, {2, 1, 2});
    memory.put<std::array<uint32_t, 4>>(kShape + metadata.vtable + 3 * kWord, {16, 1, 24, 10});
  }

  void link(Address child, Address super) {
    memory.put(child + metadata.super, super);
    memory.put(child + metadata.next_sibling, memory.word(super + metadata.first_subclass));
    memory.put(super + metadata.first_subclass, child);
  }

  std::string describe(Address address) const {
    unwind::Reads in(memory);
    const hotspot::ClassView view(in, metadata, address);
    std::string text = std::to_string(view.instance_size());
    view.for_each_field([&](const hotspot::Field& field) {
      text += ", " + memory.text(field.name) + " " + memory.text(field.descriptor) + " " +
              std::to_string(field.offset) + (field.is_static ? " static" : "") +
              (field.is_injected ? " injected" : "");
    });
    view.for_each_oop_map(
        [&](hotspot::OopMap map) { text += ", " + std::to_string(map.count) + " at " + std::to_string(map.offset); });
    return in.ok() ? text : "failed";
  }

  FakeMemory memory;
  hotspot::ClassMetadata metadata{.object_class = kRoot,
                                  .vm_symbols = kVmSymbols,
                                  .vm_symbol_count = 3,
                                  .super = 8,
                                  .first_subclass = 16,
                                  .next_sibling = 24,
                                  .layout_helper = 32,
                                  .constants = 40,
                                  .fields = 48,
                                  .vtable = 72,
                                  .vtable_size = 56,
                                  .itable_size = 60,
                                  .oop_maps_size = 64,
                                  .array_data = 4,
                                  .pool_entries = 8,
                                  .symbol_body = 2};
};

BOOST_AUTO_TEST_SUITE(class_view)

BOOST_AUTO_TEST_CASE(reads_both_encodings_of_fields) {
  BOOST_TEST(PaperClasses(false).describe(PaperClasses::kShape) ==
             "80000, names [I 16, COUNT I 112 static, hidden J 65904 injected, 1 at 16, 10 at 24");
  BOOST_TEST(PaperClasses(true).describe(PaperClasses::kShape) ==
             "80000, names [I 16, COUNT I 112 static, hidden J 65904 injected, 1 at 16, 10 at 24");
  BOOST_TEST(PaperClasses(true).describe(PaperClasses::kArray) == "failed");
}

BOOST_AUTO_TEST_CASE(notices_every_read_that_fails) {
  for (const bool is_stream : {false, true}) {
    PaperClasses jvm(is_stream);
    jvm.memory.reads = 0;
    BOOST_TEST(jvm.describe(PaperClasses::kShape) != "failed");
    const uint64_t reads = jvm.memory.reads;
    for (jvm.memory.failing_read = 0; jvm.memory.failing_read < reads; ++jvm.memory.failing_read) {
      jvm.memory.reads = 0;
      BOOST_TEST(jvm.describe(PaperClasses::kShape) == "failed");
    }
  }
}

BOOST_AUTO_TEST_CASE(reads_little_of_a_damaged_class) {
  std::mt19937 random(4);
  for (int round = 0; round < 400; ++round) {
    PaperClasses jvm(round % 2 == 0);
    for (const Address part : {PaperClasses::kShape + 32, PaperClasses::kFields, PaperClasses::kPool}) {
      const Address place = part + random() % 40;
      if (random() % 2 == 0) jvm.memory.put<uint8_t>(place, random());
    }
    jvm.describe(PaperClasses::kShape);
    BOOST_TEST(jvm.memory.reads < 2000U);
  }
}

BOOST_AUTO_TEST_CASE(visits_each_class_but_arrays_once) {
  const PaperClasses jvm(true);
  unwind::Reads in(jvm.memory);
  std::vector<Address> visited;
  hotspot::for_each_class(in, jvm.metadata, [&](Address address) { visited.push_back(address); });
  const std::vector expected{PaperClasses::kObject, PaperClasses::kShape, PaperClasses::kCircle, PaperClasses::kOther};
  BOOST_TEST(in.ok());
  BOOST_TEST(visited == expected);
}

BOOST_AUTO_TEST_CASE(names_what_a_jvm_lacks) {
  const auto metadata = hotspot::read_class_metadata(hotspot::VmStructs({}));
  BOOST_REQUIRE(!metadata);
  BOOST_TEST(metadata.error().message.find("does not describe vmClasses::_klasses") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(finds_the_symbols_that_the_loader_finds) {
  const unwind::RemoteMemory memory(getpid());
  const auto images = memory.libraries_named("libc.so.6");
  BOOST_REQUIRE(images && images->size() == 1);
  const unwind::DynamicSymbols symbols(memory, images->front());
  void* libc = dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD);
  for (const char* name : {"getpid", "gnu_get_libc_version", "process_vm_readv", "getpi", "no_such_symbol"}) {
    BOOST_TEST(symbols.find(name) == reinterpret_cast<Address>(dlsym(libc, name)), name);
  }
  dlclose(libc);
}

BOOST_AUTO_TEST_CASE(reads_a_string_that_ends_with_its_page) {
  constexpr size_t kPage = 4096;
  auto* page = static_cast<char*>(mmap(nullptr, 2 * kPage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  BOOST_REQUIRE(page != MAP_FAILED && mprotect(page + kPage, kPage, PROT_NONE) == 0);
  const unwind::RemoteMemory memory(getpid());
  const Address end = reinterpret_cast<Address>(page) + kPage;
  std::memset(page, 'a', kPage - 1);
  BOOST_TEST(memory.c_string(end - 301).value_or("") == std::string(300, 'a'));
  BOOST_TEST(!memory.c_string(end - 1025));
  page[kPage - 1] = 'a';
  BOOST_TEST(!memory.c_string(end - 301));
  munmap(page, 2 * kPage);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::test
