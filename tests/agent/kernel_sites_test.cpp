#include "agent/record/kernel_sites.hpp"

#include <boost/test/unit_test.hpp>
#include <fstream>

#include "base/text.hpp"
#include "recording/reader.hpp"
#include "tests/recording/run_of.hpp"
#include "tests/scratch_dir.hpp"

namespace hotseam::agent {
namespace {

// What a recording holds of frames at these addresses, under a kernel that lists these symbols.
std::string recorded_kernel_sites(const std::string& symbols, const std::vector<uint64_t>& addresses) {
  const test::ScratchDir scratch;
  std::ofstream(scratch / "kallsyms") << symbols;
  KernelSites sites(scratch / "kallsyms");
  recording::Writer writer{test::run_of(0, 1, 1)};
  for (uint64_t id = 1; id <= addresses.size(); ++id) sites.write(writer, {id, id, addresses[id - 1]});
  const auto file = recording::read_recording(writer.take_chunk());
  BOOST_REQUIRE(file);
  std::string text;
  for (const recording::Site& site : file->recording.sites) {
    const recording::Module& module = file->recording.modules[site.module];
    BOOST_TEST((module.path == "[kernel]" && module.bias == 0 && module.start == 0 && module.end == 0));
    text += (module.build_id == kernel_text_id() ? "text" : module.build_id) + "+" + hex(site.address) + " ";
  }
  return text;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(kernel_sites)

BOOST_AUTO_TEST_CASE(a_recording_is_the_same_wherever_the_kernel_and_its_modules_lie) {
  for (const auto& [text, module] : {std::pair<uint64_t, uint64_t>{0xffffffff81000000, 0xffffffffa0000000},
                                     {0xffffffff9a400000, 0xffffffffc0345000},
                                     {0xffffffffbc000000, 0xffffffffc0012000}}) {
    const std::string symbols =
        "0000000000000000 A fixed_percpu_data\n" + hex(text) + " T _stext\n" + hex(text + 0x500) + " T vfs_read\n" +
        hex(module + 0x100) + " t ext4_lookup.part.0\t[ext4]\n" + hex(module + 0x9000) + " d ext4_table\t[ext4]\n" +
        hex(module) + " t ext4_sync_file\t[ext4]\n" + hex(module + 0x20000) + " t bpf_prog_1f_filter\t[bpf]\n";
    BOOST_TEST(recorded_kernel_sites(symbols, {text + 0x510, module + 0x8, module + 0x120, text + 0x520, module + 0x10,
                                               module + 0x20004, module + 0x9008, module - 1, module + 0x100000}) ==
               "text+510 function:ext4_sync_file+0 function:ext4_lookup+0 text+520 function:ext4_sync_file+0 "
               "function:bpf_prog_1f_filter+0 function:+0 function:+0 function:+0 ");
  }
}

// As on aarch64.
BOOST_AUTO_TEST_CASE(a_module_just_above_the_kernel_is_not_taken_for_a_part_of_it) {
  constexpr uint64_t kText = 0xffff800008010000;
  const std::string symbols = hex(kText) + " T _stext\n" + hex(kText + 0x500) + " T vfs_read\n" +
                              hex(kText + 0xb0'0000) + " D _etext\n" + hex(kText + 0x300'0000) +
                              " t ext4_sync_file\t[ext4]\n";
  BOOST_TEST(recorded_kernel_sites(symbols, {kText + 0x510, kText + 0x300'0008}) ==
             "text+510 function:ext4_sync_file+0 ");
}

BOOST_AUTO_TEST_CASE(nothing_is_kept_of_an_address_if_the_symbols_are_hidden) {
  BOOST_TEST(recorded_kernel_sites("0000000000000000 T _stext\n", {0xffffffff81000510}) == "function:+0 ");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace hotseam::agent
