hotseam_library(symbols SOURCES
  address_list.cpp line_program.cpp overlapping_lines.cpp debuginfod.cpp mini_debug_info.cpp
  aranges_cache.cpp debug_files.cpp debug_info.cpp die_names.cpp dwarf_image.cpp elf_file.cpp
  function_name.cpp mapping.cpp parallel.cpp scope_tree.cpp stored_section.cpp symbol_table.cpp symbolizer.cpp
  unit_reader.cpp x86_64/plt.cpp
  cache_entry.cpp checked_bytes.cpp index_file.cpp lone_unit.cpp name_source.cpp span_inflater.cpp symbol_index.cpp
  unit_finder.cpp unit_source.cpp unit_stream.cpp unit_table.cpp
  USES hotseam_base dep::dw dep::iberty dep::lzma ${CMAKE_DL_LIBS} dep::isal dep::zstd Threads::Threads)
