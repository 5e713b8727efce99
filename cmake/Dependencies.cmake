# hotseam_require(TARGET HEADER LIBRARIES PACKAGE) defines an imported target, or stops and names the Debian package.
function(hotseam_require target header libraries package)
  find_path(${target}_INCLUDE ${header})
  if(NOT ${target}_INCLUDE)
    message(FATAL_ERROR "${header} is missing: install ${package}, or run scripts/test, which does")
  endif()
  add_library(dep::${target} INTERFACE IMPORTED GLOBAL)
  target_include_directories(dep::${target} INTERFACE ${${target}_INCLUDE})
  foreach(library IN LISTS libraries)
    find_library(${library}_LIBRARY ${library})
    if(NOT ${library}_LIBRARY)
      message(FATAL_ERROR "lib${library} is missing: install ${package}, or run scripts/test, which does")
    endif()
    target_link_libraries(dep::${target} INTERFACE ${${library}_LIBRARY})
  endforeach()
endfunction()

hotseam_require(dw elfutils/libdw.h "dw;elf" libdw-dev)
# LLVM's libunwind-14-dev claims to provide libunwind-dev, but has neither this header nor remote unwinding.
hotseam_require(unwind libunwind-${CMAKE_SYSTEM_PROCESSOR}.h unwind-${CMAKE_SYSTEM_PROCESSOR}
  "libunwind-dev (not LLVM's libunwind-14-dev)")
hotseam_require(cli11 CLI/CLI.hpp "" libcli11-dev)
hotseam_require(fmt fmt/core.h fmt libfmt-dev)
hotseam_require(json nlohmann/json.hpp "" nlohmann-json3-dev)
hotseam_require(protozero protozero/pbf_writer.hpp "" libprotozero-dev)
hotseam_require(isal isa-l/igzip_lib.h isal libisal-dev)
hotseam_require(zstd zstd.h zstd libzstd-dev)
hotseam_require(lzma lzma.h lzma liblzma-dev)
hotseam_require(iberty libiberty/demangle.h iberty libiberty-dev)

# hotseam_require_lazily(NAME HEADER PACKAGE MACRO) is for a library that the command line loads when it first needs it,
# by the name of this version, which MACRO has. It sets MACRO_ABI to that version.
function(hotseam_require_lazily name header package macro)
  hotseam_require(${name} ${header} "" ${package})
  find_library(${name}_LIBRARY ${name} REQUIRED)
  file(REAL_PATH ${${name}_LIBRARY} library)
  string(REGEX REPLACE ".*\\.so\\.([0-9]+).*" "\\1" abi ${library})
  set(${macro}_ABI ${abi} PARENT_SCOPE)
  target_compile_definitions(dep::${name} INTERFACE ${macro}="lib${name}.so.${abi}")
  target_link_libraries(dep::${name} INTERFACE ${CMAKE_DL_LIBS})
endfunction()

hotseam_require_lazily(zip zip.h libzip-dev HOTSEAM_LIBZIP)
hotseam_require_lazily(capstone capstone/capstone.h libcapstone-dev HOTSEAM_CAPSTONE)
