hotseam_library(symbols SOURCES
  address_list.cpp line_program.cpp overlapping_lines.cpp debuginfod.cpp mini_debug_info.cpp
  aranges_cache.cpp debug_files.cpp debug_info.cpp die_names.cpp dwarf_image.cpp dwarf_reader.cpp elf_file.cpp
  function_name.cpp mapping.cpp parallel.cpp scope_tree.cpp stored_section.cpp symbol_table.cpp symbolizer.cpp
  unit_reader.cpp x86_64/plt.cpp
  USES hotseam_base dep::dw dep::iberty dep::lzma ${CMAKE_DL_LIBS} dep::isal dep::zstd Threads::Threads)
