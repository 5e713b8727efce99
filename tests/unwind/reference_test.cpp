// The fast rules against libunwind.
#include <dlfcn.h>
#include <libunwind.h>

#include <boost/test/unit_test.hpp>
#include <iostream>
#include <random>

#include "tests/unwind/fake_process.hpp"
#include "tests/unwind/own_process.hpp"
#include "unwind/fault_guard.hpp"
#include "unwind/rule_finder.hpp"

namespace hotseam::unwind {
namespace {

// Steps once from a pc, on a stack whose words all differ. The reference is libunwind's local unwinder, which finds
// the module and reads its tables by itself.
class Comparison {
 public:
  explicit Comparison(test::OwnModule module) : module_(std::move(module)) {
    for (size_t i = 0; i < stack_.size(); ++i) stack_[i] = address_of(i ^ 0x155);
    for (size_t i = 0; i < kRegisters; ++i)
      test::processor::register_in(context_, i) = address_of(stack_.size() / 2 + 64 * i);
    test::processor::register_in(context_, test::processor::kSp) = address_of(1024);
  }

  // Empty if the two agree.
  std::string difference_at(Address pc) {
    const UnwindRule rule = find_unwind_rule(memory_, module_.eh_frame_hdr, pc);
    ++counts[rule.kind];
    unw_proc_info_t info{};
    const bool is_covered = unw_get_proc_info_by_ip(unw_local_addr_space, pc, &info, nullptr) == 0;
    if (is_covered != (rule.kind != RuleKind::missing)) return "only one finds an FDE";
    if (rule.kind == RuleKind::missing || rule.kind == RuleKind::too_complex) return "";

    test::processor::register_in(context_, kRegisters) = pc;
    const std::optional<Frame> expected = step_with_libunwind();
    if (expected.has_value() != (rule.kind != RuleKind::outermost)) return "only one finds a caller";
    if (!expected) return "";
    const Frame frame = interrupted_frame(memory_, reinterpret_cast<Address>(&context_)).value();
    if (!same(apply_rule(memory_, rule, frame).value_or(Frame{}), *expected)) return "the callers differ";
    // This one is slower, and runs libunwind through our accessors on the file.
    if (counts[rule.kind] % 64 != 1) return "";
    StackSnapshot start = snapshot_of(memory_, frame);
    start.copied_from = address_of(0);
    const std::string_view bytes(reinterpret_cast<const char*>(stack_.data()), stack_.size() * kWord);
    return same(copied_.unwind(start, bytes, {&module_.file, 1}, 1).last_caller, *expected) ? "" : "the copy differs";
  }

  std::map<RuleKind, size_t> counts;

 private:
  static bool same(const Frame& a, const Frame& b) {
    return a.pc.value() == b.pc.value() && a.sp == b.sp && a.fp == b.fp;
  }

  Address address_of(size_t index) const { return reinterpret_cast<Address>(&stack_[index]); }

  std::optional<Frame> step_with_libunwind() {
    unw_cursor_t cursor;
    if (unw_init_local2(&cursor, reinterpret_cast<unw_context_t*>(&context_), UNW_INIT_SIGNAL_FRAME) != 0)
      throw std::runtime_error("unw_init_local2");
    const int stepped = unw_step(&cursor);
    if (stepped < 0) throw std::runtime_error("libunwind cannot step");
    const auto get = [&](int number) {
      unw_word_t value = 0;
      unw_get_reg(&cursor, number, &value);
      return value;
    };
    if (stepped == 0) return std::nullopt;
    return calling_frame(get(UNW_REG_IP), get(UNW_REG_SP), get(kDwarfFp));
  }

  test::OwnModule module_;
  ProcessMemory memory_ = ProcessMemory::guarded();
  std::vector<Address> stack_ = std::vector<Address>(1 << 18);
  ucontext_t context_{};
  CopiedStackUnwinder copied_;
};

// Takes both ends of every FDE, the byte after it, and `inner_pcs` more from within.
void compare_with_libunwind(std::string_view name, int inner_pcs) {
  BOOST_REQUIRE(install_fault_guard());
  const test::OwnModule module = test::module_named(name);
  const ProcessMemory memory = ProcessMemory::guarded();
  const SearchTable table = search_table_of(memory, module.eh_frame_hdr).value();
  Comparison comparison(module);
  std::mt19937_64 random(3);
  size_t total = 0;
  size_t wrong = 0;
  // libunwind makes many system calls, which are slow under an emulator.
  const uint64_t stride = std::string_view(HOTSEAM_SYSROOT).empty() ? 1 : table.count / 300;
  for (uint64_t i = 0; i < table.count; i += stride) {
    const AddressRange code =
        read_fde(memory, module.eh_frame_hdr + Reads(memory).i32(table.entries + 8 * i + 4)).value().code;
    const Address size = std::max<Address>(code.end - code.start, 1);
    std::vector<Address> pcs{code.start, code.end - 1, code.end};
    // Rules change most often in a prologue.
    for (int n = 0; n < inner_pcs; ++n)
      pcs.push_back(code.start + random() % (n % 3 == 0 ? std::min<Address>(size, 24) : size));
    for (const Address pc : pcs) {
      ++total;
      const std::string difference = comparison.difference_at(pc);
      if (!difference.empty() && ++wrong <= 10)
        BOOST_ERROR(name << "+0x" << std::hex << pc - module.file.bias << ": " << difference);
    }
  }
  std::map<RuleKind, size_t>& counts = comparison.counts;
  std::cout << name << ": " << total << " pcs in " << table.count << " FDEs, " << wrong << " differ, "
            << counts[RuleKind::missing] << " in gaps, " << counts[RuleKind::outermost] << " outermost, "
            << counts[RuleKind::too_complex] << " too complex (" << 100.0 * counts[RuleKind::too_complex] / total
            << "%)\n";
  BOOST_CHECK_GT(table.count, 1000U);
  BOOST_CHECK_LT(counts[RuleKind::too_complex], total / 100);
}

BOOST_AUTO_TEST_SUITE(references)

BOOST_AUTO_TEST_CASE(fast_rules_agree_with_libunwind_across_libc) {
  compare_with_libunwind("libc.so.6", 24);
}

BOOST_AUTO_TEST_CASE(fast_rules_agree_with_libunwind_across_libjvm) {
  BOOST_REQUIRE_MESSAGE(dlopen(HOTSEAM_LIBJVM, RTLD_LAZY) != nullptr, "cannot load " HOTSEAM_LIBJVM);
  compare_with_libunwind("libjvm.so", 3);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::unwind
