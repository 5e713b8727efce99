#include "agent/patch/loaded_module.hpp"

#include <fcntl.h>

#include <boost/test/unit_test.hpp>

#include "base/file.hpp"

namespace hotseam::agent {
namespace {

BOOST_AUTO_TEST_CASE(a_patched_page_keeps_the_protection_that_it_had) {
  constexpr size_t kSize = 4096;
  const UniqueFd zeros(open("/dev/zero", O_RDONLY | O_CLOEXEC));
  for (const int protection : {PROT_READ, PROT_READ | PROT_WRITE}) {
    void* page = mmap(nullptr, kSize, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const auto word = reinterpret_cast<unwind::Address>(page);
    const Elf64_Phdr segment{.p_type = PT_LOAD, .p_flags = PF_R, .p_vaddr = word, .p_memsz = kSize};
    BOOST_TEST(LoadedModule(dl_phdr_info{.dlpi_phdr = &segment, .dlpi_phnum = 1}).replace(word, 0, 7));
    BOOST_TEST(*static_cast<const unwind::Address*>(page) == 7U);
    BOOST_TEST((read(zeros.get(), page, 1) == 1) == (protection != PROT_READ));
    munmap(page, kSize);
  }
}

// As the vDSO is under gVisor and Linux 3.10. Its dynamic section is read-only, so no loader adds the bias there.
BOOST_AUTO_TEST_CASE(a_module_linked_for_a_high_address_lists_its_symbols) {
  constexpr unwind::Address kLinkedFor = 0xffff'ffff'ff70'0000;
  struct Image {
    std::array<uint32_t, 2> hash{1, 2};
    std::array<Elf64_Sym, 2> symbols{{{}, {1, ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), 0, 1}}};
    std::array<char, 8> names{"\0time"};
    std::array<Elf64_Dyn, 4> dynamic;
  };
  const Image image{.dynamic = {{{DT_HASH, {kLinkedFor + offsetof(Image, hash)}},
                                 {DT_SYMTAB, {kLinkedFor + offsetof(Image, symbols)}},
                                 {DT_STRTAB, {kLinkedFor + offsetof(Image, names)}}}}};
  const std::array<Elf64_Phdr, 2> segments{{{.p_type = PT_LOAD, .p_vaddr = kLinkedFor, .p_memsz = sizeof image},
                                            {.p_type = PT_DYNAMIC, .p_vaddr = kLinkedFor + offsetof(Image, dynamic)}}};
  const auto start = reinterpret_cast<unwind::Address>(&image);
  const LoadedModule module(
      dl_phdr_info{.dlpi_addr = start - kLinkedFor, .dlpi_phdr = segments.data(), .dlpi_phnum = 2});
  std::string names;
  module.for_each_definition([&](const Elf64_Sym&, const char* name) { names += name; });
  BOOST_TEST(names == "time");
  BOOST_TEST(module.extent().whole.start == start);
}

}  // namespace
}  // namespace hotseam::agent
