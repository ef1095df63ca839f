# Which kernels the library holds. Each takes time to compile.

set(PascalTDMA_PRECISIONS "float;extended;double" CACHE STRING "The precisions to compile kernels for")
if(NOT PascalTDMA_PRECISIONS MATCHES "^((float|extended|double)(;|$))+$")
  message(FATAL_ERROR "PascalTDMA_PRECISIONS is '${PascalTDMA_PRECISIONS}' but must list some of "
                      "float, extended and double, with semicolons")
endif()
# Extended precision solves its copies of lines in double.
string(REPLACE extended "extended;double" PascalTDMA_COMPILED_PRECISIONS "${PascalTDMA_PRECISIONS}")
list(REMOVE_DUPLICATES PascalTDMA_COMPILED_PRECISIONS)

set(PascalTDMA_STRUCTURES "pentadiagonal;banded;block" CACHE STRING "What to compile kernels for beside tridiagonal lines")
if(NOT PascalTDMA_STRUCTURES MATCHES "^((pentadiagonal|banded|block)(;|$))*$")
  message(FATAL_ERROR "PascalTDMA_STRUCTURES is '${PascalTDMA_STRUCTURES}' but may only list "
                      "pentadiagonal, banded and block, with semicolons")
endif()

set(PascalTDMA_X86_SWEEPS native CACHE STRING
    "native for this machine's CPU, or the instruction sets to compile beside the portable one: AVX2, AVX512")
if(NOT PascalTDMA_X86_SWEEPS MATCHES "^(native|(AVX(2|512)(;|$))*)$")
  message(FATAL_ERROR "PascalTDMA_X86_SWEEPS is '${PascalTDMA_X86_SWEEPS}' but must be native, or list some "
                      "of AVX2 and AVX512")
endif()

# The sizes of the registers for which the CPU's sweeps are compiled. Every CPU has 16 bytes.
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  set(PascalTDMA_VECTOR_BYTES 16)
elseif(NOT PascalTDMA_X86_SWEEPS STREQUAL "native")
  set(PascalTDMA_VECTOR_BYTES 16 ${PascalTDMA_X86_SWEEPS})
  list(TRANSFORM PascalTDMA_VECTOR_BYTES REPLACE AVX512 64)
  list(TRANSFORM PascalTDMA_VECTOR_BYTES REPLACE AVX2 32)
  list(REMOVE_DUPLICATES PascalTDMA_VECTOR_BYTES)
elseif(CMAKE_CROSSCOMPILING)
  set(PascalTDMA_VECTOR_BYTES 16 32 64)
else()
  if(NOT DEFINED PascalTDMA_NATIVE_VECTOR_BYTES)
    try_run(PascalTDMA_NATIVE_VECTOR_BYTES PascalTDMA_NATIVE_COMPILES SOURCE_FROM_CONTENT Native.cpp [[
      int main() {
        if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return 16;
        return __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") ? 64 : 32;
      }]])
  endif()
  set(PascalTDMA_VECTOR_BYTES ${PascalTDMA_NATIVE_VECTOR_BYTES})
  if(NOT PascalTDMA_VECTOR_BYTES MATCHES "^(32|64)$")
    set(PascalTDMA_VECTOR_BYTES 16)
  endif()
endif()
