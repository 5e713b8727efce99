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

}  // namespace
}  // namespace hotseam::agent
