# Each tool is found into the variable that the tests know it by: llvm-symbolizer as HOTSEAM_LLVM_SYMBOLIZER.
set(tools)
set(needed gcc clang llvm-symbolizer objcopy dwz addr2line ld.lld xz nm)
if(NOT HOTSEAM_UNITS_ONLY)
  list(APPEND needed rustc go)
endif()
foreach(tool IN LISTS needed)
  string(MAKE_C_IDENTIFIER HOTSEAM_${tool} variable)
  string(TOUPPER ${variable} variable)
  find_program(${variable} ${tool} PATHS /usr/lib/go-1.19/bin)
  if(NOT ${variable})
    message(FATAL_ERROR "The tests need ${tool}: run scripts/test, which installs it, or set -DBUILD_TESTING=OFF")
  endif()
  list(APPEND tools ${variable}="${${variable}}")
endforeach()

set(sources ${CMAKE_CURRENT_SOURCE_DIR}/subjects)
set(built ${CMAKE_CURRENT_BINARY_DIR}/subjects)
file(MAKE_DIRECTORY ${built})
set(subjects)

# symbols_subject_of(NAME SOURCE command...) builds subjects/NAME.so in one step.
function(symbols_subject_of name source)
  add_custom_command(OUTPUT ${built}/${name}.so DEPENDS ${sources}/${source} VERBATIM WORKING_DIRECTORY ${built}
    COMMAND ${ARGN} ${sources}/${source} -o ${built}/${name}.so)
  set(subjects ${subjects} ${built}/${name}.so PARENT_SCOPE)
endfunction()

set(gcc_sections ${HOTSEAM_GCC} -g -fPIC -shared -ffunction-sections)
symbols_subject_of(dropped dropped.c ${gcc_sections} -Wl,--gc-sections)
foreach(linker gold lld)
  symbols_subject_of(dropped-${linker} dropped.c ${gcc_sections} -fuse-ld=${linker} -Wl,--gc-sections)
  symbols_subject_of(folded-${linker} folded.c ${gcc_sections} -fvisibility=protected -fuse-ld=${linker} -Wl,--icf=all)
endforeach()
symbols_subject_of(folded-clang folded.c ${HOTSEAM_CLANG} -O2 -g -fPIC -shared -ffunction-sections
  -fvisibility=protected -fuse-ld=gold -Wl,--icf=all)
symbols_subject_of(neighbours neighbours.c ${HOTSEAM_GCC} -O1 -g -fPIC -shared -fno-toplevel-reorder -Wl,--build-id)
if(NOT HOTSEAM_UNITS_ONLY)
  add_custom_command(OUTPUT ${built}/go.so DEPENDS ${sources}/till.go VERBATIM WORKING_DIRECTORY ${built}
    COMMAND ${CMAKE_COMMAND} -E env GOCACHE=${built}/go-cache CC=${HOTSEAM_GCC}
            ${HOTSEAM_GO} build -buildmode=c-shared -o go.so ${sources}/till.go)
  list(APPEND subjects ${built}/go.so)
  set(rustc ${HOTSEAM_RUSTC} --crate-type=cdylib -g -O -Cpanic=abort)
  symbols_subject_of(rust ledger.rs ${rustc})
  symbols_subject_of(rust-v0 ledger.rs ${rustc} -Csymbol-mangling-version=v0)
endif()
symbols_subject_of(non-pie program.c ${HOTSEAM_GCC} -O2 -g -fno-exceptions -fno-pie -no-pie ${sources}/shapes.cpp
  ${sources}/plain.c)
foreach(kind full thin)
  symbols_subject_of(clang-lto-${kind} program.c ${HOTSEAM_CLANG} -O2 -g -fno-exceptions -fPIC -shared -flto=${kind}
    -fuse-ld=lld -Wl,--build-id,-Bsymbolic ${sources}/shapes.cpp ${sources}/plain.c)
endforeach()

# symbols_subject(NAME CXX_COMPILER C_COMPILER flag...) builds subjects/NAME.so.
function(symbols_subject name cxx_compiler c_compiler)
  set(flags -O2 -g -fPIC -fno-exceptions ${ARGN})
  add_custom_command(OUTPUT ${built}/${name}.so DEPENDS ${sources}/shapes.cpp ${sources}/plain.c VERBATIM
    WORKING_DIRECTORY ${built}
    COMMAND ${cxx_compiler} ${flags} -std=c++17 -c ${sources}/shapes.cpp -o ${name}-shapes.o
    COMMAND ${c_compiler} ${flags} -c ${sources}/plain.c -o ${name}-plain.o
    COMMAND ${HOTSEAM_GCC} ${flags} -shared -Wl,--build-id ${name}-shapes.o ${name}-plain.o -o ${name}.so)
  set(subjects ${subjects} ${built}/${name}.so PARENT_SCOPE)
endfunction()

symbols_subject(gcc4 ${HOTSEAM_GCC} ${HOTSEAM_GCC} -gdwarf-4)
symbols_subject(gcc5 ${HOTSEAM_GCC} ${HOTSEAM_GCC} -gdwarf-5)
symbols_subject(gcc-ibt ${HOTSEAM_GCC} ${HOTSEAM_GCC} -fcf-protection -Wl,-z,ibtplt)
symbols_subject(gcc-types ${HOTSEAM_GCC} ${HOTSEAM_GCC} -gdwarf-4 -fdebug-types-section)
symbols_subject(gcc-lto ${HOTSEAM_GCC} ${HOTSEAM_GCC} -flto)
symbols_subject(gcc-dwo ${HOTSEAM_GCC} ${HOTSEAM_GCC} -gsplit-dwarf)
symbols_subject(clang4 ${HOTSEAM_CLANG} ${HOTSEAM_CLANG} -gdwarf-4)
symbols_subject(clang5 ${HOTSEAM_CLANG} ${HOTSEAM_CLANG} -gdwarf-5)
symbols_subject(clang-dwo ${HOTSEAM_CLANG} ${HOTSEAM_CLANG} -gsplit-dwarf)
symbols_subject(mixed ${HOTSEAM_CLANG} ${HOTSEAM_GCC})
add_custom_target(symbols_subjects DEPENDS ${subjects})

hotseam_sources(tests EXCEPT subjects/)
hotseam_units(symbols SOURCES ${tests} ../mock_file_server.cpp USES hotseam_recording hotseam_symbols ${CMAKE_DL_LIBS}
  APART privileged languages)
add_dependencies(symbols_units symbols_subjects hotseam)
target_compile_definitions(symbols_units PRIVATE ${tools} HOTSEAM_SUBJECTS="${built}"
  HOTSEAM_PROGRAM="$<TARGET_FILE:hotseam>")
set_tests_properties(symbols_languages PROPERTIES LABELS languages DISABLED ${HOTSEAM_UNITS_ONLY})
