# Fails if the objects in OBJECTS need a symbol that none of them defines and that is not allowed here.
# Usage: cmake -DNM=nm -DOBJECTS=a.o|b.o -P check_signal_safety.cmake
cmake_minimum_required(VERSION 3.20)

set(allowed
  _GLOBAL_OFFSET_TABLE_ __ehdr_start __etext
  clock_gettime        # async-signal-safe by POSIX
  memcpy memset        # the same; compilers call them to copy and clear
  pthread_getspecific  # in glibc, two loads from the thread's own record
  pthread_getcpuclockid pthread_self  # the same
  getauxval            # a search of what the kernel gave the process at its start
  vfork                # a system call that keeps its return address in a register
)

string(REPLACE "|" ";" objects "${OBJECTS}")
execute_process(COMMAND ${NM} --format=posix ${objects} OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^\n ]+ [A-Za-z]" symbols "${listing}")
set(needed "")
foreach(symbol IN LISTS symbols)
  string(REGEX REPLACE " .$" "" name "${symbol}")
  if(symbol MATCHES " [Uvw]$")
    list(APPEND needed ${name})
  else()
    list(APPEND allowed ${name})
  endif()
endforeach()

list(REMOVE_ITEM needed ${allowed})
# libgcc's atomic operations, which choose the instructions that the processor has.
list(FILTER needed EXCLUDE REGEX "^__aarch64_(cas|swp|ld)")
if(needed)
  list(REMOVE_DUPLICATES needed)
  message(FATAL_ERROR "Code that runs in a signal handler must not use: ${needed}")
endif()
