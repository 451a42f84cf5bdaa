# `find_package(TorchgenLib)` reads this file. It defines `torch_op_library()`, which docs/cmake.md describes.

if(CMAKE_VERSION VERSION_LESS 3.22)
  set(TorchgenLib_FOUND FALSE)
  set(TorchgenLib_NOT_FOUND_MESSAGE "TorchgenLib needs CMake 3.22 or newer")
  return()
endif()
# The functions keep these policies, whichever version the calling project asks for.
cmake_policy(VERSION 3.22)

# An editable install keeps its paths, since a debugger needs them.
if(SKBUILD_STATE STREQUAL "wheel")
  option(TorchgenLib_HIDE_PATHS "Keep this machine's paths out of operator libraries" ON)
endif()

include("${CMAKE_CURRENT_LIST_DIR}/TorchOpLibrary.cmake")
