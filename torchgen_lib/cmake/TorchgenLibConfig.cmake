# `find_package(TorchgenLib)` reads this file. It finds the Python that runs the generator, and defines
# `torch_op_library()`. docs/cmake.md describes both.

if(CMAKE_VERSION VERSION_LESS 3.22)
  set(TorchgenLib_FOUND FALSE)
  set(TorchgenLib_NOT_FOUND_MESSAGE "TorchgenLib needs CMake 3.22 or newer")
  return()
endif()
# The functions keep these policies, whichever version the calling project asks for.
cmake_policy(VERSION 3.22)

# The project's own Python is the one whose torch it means.
if(Python_EXECUTABLE)
  set(TorchgenLib_PYTHON "${Python_EXECUTABLE}" CACHE FILEPATH "The Python that runs torchgen-lib")
elseif(Python3_EXECUTABLE)
  set(TorchgenLib_PYTHON "${Python3_EXECUTABLE}" CACHE FILEPATH "The Python that runs torchgen-lib")
endif()
# An environment has this file in lib/python3.N/site-packages/torchgen_lib/cmake, and need not be activated.
cmake_path(SET _torchgen_lib_bin NORMALIZE "${CMAKE_CURRENT_LIST_DIR}/../../../../../bin")
if(CMAKE_CURRENT_LIST_DIR MATCHES "/site-packages/torchgen_lib/cmake$")
  find_program(TorchgenLib_PYTHON python3 PATHS "${_torchgen_lib_bin}" NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
endif()
unset(_torchgen_lib_bin)
find_program(TorchgenLib_PYTHON python3 DOC "The Python that runs torchgen-lib" NO_CMAKE_FIND_ROOT_PATH)
if(NOT TorchgenLib_PYTHON)
  set(TorchgenLib_FOUND FALSE)
  set(TorchgenLib_NOT_FOUND_MESSAGE "There is no python3 to run the generator. Name one in TorchgenLib_PYTHON.")
  return()
endif()

# An editable install keeps its paths, since a debugger needs them.
if(SKBUILD_STATE STREQUAL "wheel")
  option(TorchgenLib_HIDE_PATHS "Keep this machine's paths out of operator libraries" ON)
endif()

include("${CMAKE_CURRENT_LIST_DIR}/TorchOpLibrary.cmake")
