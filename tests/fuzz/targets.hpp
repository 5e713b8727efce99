// Each target feeds one input to a parser. The sanitizers, libFuzzer's limits and `require` judge the outcome.
#pragma once

#include <cstdlib>
#include <string>
#include <string_view>

namespace hotseam::fuzz {

inline void require(bool holds) {
  if (!holds) std::abort();
}

// Otherwise nearly every mutation of a recording would stop at a checksum.
std::string with_chunks_repaired(std::string_view input);

void elf_file(std::string_view input);
void aranges(std::string_view input);
void function_name(std::string_view input);
void line_program(std::string_view input);
void mini_debug_info(std::string_view input);
void address_list(std::string_view input);
void index_file(std::string_view input);

void hs_err_log(std::string_view input);
void recording_file(std::string_view input);
void source_text(std::string_view input);
void source_zip(std::string_view input);
void merged_file(std::string_view input);
void collapsed_file(std::string_view input);
void options(std::string_view input);
void eh_frame(std::string_view input);
void instructions(std::string_view input);

}  // namespace hotseam::fuzz
