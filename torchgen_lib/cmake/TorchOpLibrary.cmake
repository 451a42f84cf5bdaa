# Defines `torch_op_library()`. The generator writes the targets, with the sources and flags that every other build of a
# library has (building/cmake.py). This file adds what only CMake can evaluate: the user's sources, targets and options.
#
# The other functions are called only from within that one, and read its variables, such as `arg_SRCS`.

function(torch_op_library)
  set(for_generator MODULE NAMESPACE SHARDS STABLE_ABI)
  set(lists_for_generator OPS DERIVATIVES HDRS GLUE_TORCHES)
  set(sources SRCS CUDA_SRCS GLUE_SRCS)
  set(single_values NAME DESTINATION ${for_generator})
  set(lists ${lists_for_generator} ${sources} DEPS CUDA_DEPS COPTS NVCC_OPTS LINKOPTS)
  string(REPLACE ";" ", " keywords "${single_values};${lists};NO_INSTALL")
  cmake_parse_arguments(PARSE_ARGV 0 arg NO_INSTALL "${single_values}" "${lists}")
  if(NOT DEFINED arg_NAME AND ARGC GREATER 0 AND NOT ARGV0 IN_LIST single_values AND NOT ARGV0 IN_LIST lists)
    list(POP_FRONT arg_UNPARSED_ARGUMENTS arg_NAME)
  endif()
  _torchgen_lib_check_call()
  _torchgen_lib_find_python(python)

  set(table "name=${arg_NAME}")
  foreach(keyword IN LISTS for_generator lists_for_generator sources)
    string(TOLOWER ${keyword} key)
    foreach(value IN LISTS arg_${keyword})
      set(is_made_later FALSE)
      if(keyword IN_LIST sources)
        _torchgen_lib_is_made_later("${value}" is_made_later)
      endif()
      if(NOT is_made_later)
        list(APPEND table "${key}=${value}")
      endif()
    endforeach()
  endforeach()
  if("GLUE_TORCHES" IN_LIST arg_KEYWORDS_MISSING_VALUES)
    list(APPEND table "glue_torches=")
  endif()

  # The file declares the targets. It sets cuda_target and glue_targets, and the variables that the next call reads.
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${arg_NAME}_generated")
  _torchgen_lib_write_targets("${folder}" "${table}")
  include("${folder}/targets.cmake")
  _torchgen_lib_lay_out()

  _torchgen_lib_complete(${arg_NAME} "${arg_SRCS}")
  target_link_libraries(${arg_NAME} PUBLIC ${arg_DEPS})
  if(cuda_target)
    _torchgen_lib_complete(${cuda_target} "${arg_CUDA_SRCS}")
    _torchgen_lib_set_up_nvcc(${cuda_target})
    _torchgen_lib_add_options(${cuda_target} CUDA "${arg_NVCC_OPTS}")
    target_link_libraries(${cuda_target} PUBLIC ${arg_CUDA_DEPS})
  elseif(arg_CUDA_SRCS)
    message(WARNING "torch_op_library(${arg_NAME}): CUDA_SRCS is left out, since CUDA is not enabled")
  endif()
  if(glue_targets)
    # Through this target the glue gets the headers and libraries of DEPS, but no second copy of an object library.
    add_library(${arg_NAME}_deps INTERFACE)
    target_link_libraries(${arg_NAME}_deps INTERFACE ${arg_DEPS})
  endif()
  foreach(target IN LISTS glue_targets)
    _torchgen_lib_complete(${target} "${arg_GLUE_SRCS}")
    target_link_libraries(${target} PRIVATE ${arg_NAME}_deps)
  endforeach()
endfunction()

# Stops at a call that has the wrong form. The generator checks the values.
function(_torchgen_lib_check_call)
  if("${arg_NAME}" STREQUAL "")
    message(FATAL_ERROR "torch_op_library: the first argument must be the name of the target")
  endif()
  set(call "torch_op_library(${arg_NAME})")
  if(NOT "${arg_UNPARSED_ARGUMENTS}" STREQUAL "")
    list(GET arg_UNPARSED_ARGUMENTS 0 word)
    message(FATAL_ERROR "${call}: unknown argument '${word}'. The keywords are ${keywords}.")
  endif()
  foreach(keyword IN LISTS arg_KEYWORDS_MISSING_VALUES)
    if(keyword IN_LIST single_values)
      message(FATAL_ERROR "${call}: ${keyword} needs a value")
    endif()
  endforeach()
  if(NOT CMAKE_CXX_COMPILER_LOADED)
    message(FATAL_ERROR "${call}: the project must enable the language CXX")
  endif()
endfunction()

# Chooses the Python that runs the generator. The project's own comes first, since its torch is the one that it means.
function(_torchgen_lib_find_python result)
  foreach(variable TorchgenLib_PYTHON Python_EXECUTABLE Python3_EXECUTABLE)
    if(${variable})
      set(${result} "${${variable}}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
  # The environment that holds this file need not be activated.
  if(CMAKE_CURRENT_FUNCTION_LIST_DIR MATCHES "^(.*)/lib(64)?/python3[^/]*/site-packages/torchgen_lib/cmake$")
    find_program(TorchgenLib_DEFAULT_PYTHON python3 PATHS "${CMAKE_MATCH_1}/bin" NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
  endif()
  find_program(TorchgenLib_DEFAULT_PYTHON python3 NO_CMAKE_FIND_ROOT_PATH)
  mark_as_advanced(TorchgenLib_DEFAULT_PYTHON)
  if(NOT TorchgenLib_DEFAULT_PYTHON)
    message(FATAL_ERROR "torch_op_library(${arg_NAME}): no python3 is found to run the generator. Set TorchgenLib_PYTHON.")
  endif()
  set(${result} "${TorchgenLib_DEFAULT_PYTHON}" PARENT_SCOPE)
endfunction()

# Tells whether a source cannot be looked for yet: it is a generator expression, or a custom command writes it.
function(_torchgen_lib_is_made_later source result)
  if(source MATCHES "\\$<")
    set(${result} TRUE PARENT_SCOPE)
  else()
    get_source_file_property(is_generated "${source}" GENERATED)
    set(${result} "${is_generated}" PARENT_SCOPE)
  endif()
endfunction()

# Has the generator check the attributes and the YAML, and write `targets.cmake` into the folder.
function(_torchgen_lib_write_targets folder table)
  set(options "--keywords=${keywords}" "--cxx=${CMAKE_CXX_COMPILER}")
  list(APPEND options "--system=${CMAKE_SYSTEM_NAME}" "--processor=${CMAKE_SYSTEM_PROCESSOR}")
  # `find_package(Torch)` sets TORCH_INSTALL_PREFIX, and one program must not mix two torches.
  if(TorchgenLib_TORCH)
    list(APPEND options "--torch=${TorchgenLib_TORCH}")
  elseif(TORCH_INSTALL_PREFIX)
    list(APPEND options "--torch=${TORCH_INSTALL_PREFIX}")
  endif()
  if(CMAKE_CUDA_COMPILER_LOADED)
    string(REPLACE ";" " " nvcc_flags "${CMAKE_CUDA_FLAGS};${arg_NVCC_OPTS}")
    list(APPEND options "--nvcc=${CMAKE_CUDA_COMPILER}" "--nvcc-flags=${nvcc_flags}" "--sysroot=${CMAKE_SYSROOT}")
    list(APPEND options "--cxx-flags=${CMAKE_CXX_COMPILER_ARG1} ${CMAKE_CXX_FLAGS}")
  endif()
  if(SKBUILD_STATE STREQUAL "wheel")
    list(APPEND options --for-wheel)
  endif()
  if(TorchgenLib_HIDE_PATHS)
    list(APPEND options --hide "${CMAKE_BINARY_DIR}" build --hide "${CMAKE_SOURCE_DIR}" .)
  endif()

  execute_process(
    COMMAND "${python}" "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/run_step.py" cmake-targets
            "--source-dir=${CMAKE_CURRENT_SOURCE_DIR}" -d "${folder}" ${options} -- ${table}
    RESULT_VARIABLE status
    ERROR_VARIABLE faults
  )
  if(NOT status EQUAL 0)
    if(faults STREQUAL "")
      set(faults "cannot run ${python}: ${status}")
    endif()
    # CMake wraps every line that is not indented.
    string(REPLACE "\n" "\n " faults "${faults}")
    message(FATAL_ERROR "torch_op_library(${arg_NAME}):\n ${faults}")
  endif()
endfunction()

# Gives nvcc the project's C++ compiler and our choice of GPUs, unless the project has chosen others.
# It reads architectures, nvccs_own_architecture and host_compiler, which is g++ where CMake's compiler is `ccache g++`.
function(_torchgen_lib_set_up_nvcc target)
  set(all_flags "${CMAKE_CUDA_FLAGS};${arg_NVCC_OPTS}")
  if(NOT CMAKE_CUDA_HOST_COMPILER AND NOT all_flags MATCHES "-ccbin|-compiler-bindir")
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-ccbin=${host_compiler}>")
  endif()

  # If nobody sets the variable, CMake puts nvcc's oldest GPU into the cache, with this description.
  get_property(description CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY HELPSTRING)
  set(chosen "${CMAKE_CUDA_ARCHITECTURES}")
  if(description STREQUAL "CUDA architectures" AND chosen STREQUAL nvccs_own_architecture AND "$ENV{CUDAARCHS}" STREQUAL "")
    set(chosen "")
  endif()
  if(chosen STREQUAL "")
    set_target_properties(${target} PROPERTIES CUDA_ARCHITECTURES "${architectures}")
  endif()
endfunction()

# Gives one of the library's targets the user's sources and options.
function(_torchgen_lib_complete target sources)
  target_sources(${target} PRIVATE ${sources})
  _torchgen_lib_add_options(${target} CXX "${arg_COPTS}")
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "SHARED_LIBRARY")
    _torchgen_lib_add_link_options(${target} "${arg_LINKOPTS}")
  endif()
endfunction()

# `target_link_options` would put a `-lm` before the objects. `target_link_libraries` pastes an option into the command
# unquoted, and takes any other word for a library. So each option is escaped, and joined with its value.
function(_torchgen_lib_add_link_options target words)
  set(items "")
  set(option "")
  foreach(word IN LISTS words)
    string(REGEX REPLACE "([\\\"' ()&|<>*?#`])" "\\\\\\1" escaped "${word}")
    if(NOT option STREQUAL "")
      list(APPEND items "${option} ${escaped}")
      set(option "")
    elseif(word MATCHES "^-([BLTeluz]|Xlinker)$")
      set(option "${word}")
    elseif(word MATCHES "^-Wl,-rpath[,=]([^,]+)$")
      # CMake replaces the RPATH when it installs, and only in these properties does `$ORIGIN` survive Ninja and Make.
      set_property(TARGET ${target} APPEND PROPERTY BUILD_RPATH "${CMAKE_MATCH_1}")
      set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "${CMAKE_MATCH_1}")
    elseif(word MATCHES "^-" AND NOT word MATCHES "\\$<|>$")
      list(APPEND items "${escaped}")
    else()  # A library's path, or a part of a generator expression.
      list(APPEND items "${word}")
    endif()
  endforeach()
  target_link_libraries(${target} PRIVATE ${items} ${option})
endfunction()

# CMake drops a repeated option, such as the second `-gencode`. So plain words are joined into one option. A list that
# uses CMake's own syntax is passed on as it is.
function(_torchgen_lib_add_options target language words)
  if("${words}" STREQUAL "")
    return()
  endif()
  if(NOT words MATCHES "\\$<|SHELL:")
    list(TRANSFORM words REPLACE "([\\\\\"' ])" "\\\\\\1")
    list(TRANSFORM words REPLACE ">" "$<ANGLE-R>")
    list(JOIN words " " words)
    string(PREPEND words "SHELL:")
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:${language}>:${words}>")
endfunction()

# Puts the Python files and the shared libraries into one folder, in the build tree and when they are installed.
# It reads module, package_folder, python_files, shared_targets and library_files.
function(_torchgen_lib_lay_out)
  if(NOT CMAKE_LIBRARY_OUTPUT_DIRECTORY)
    set(root "${CMAKE_CURRENT_BINARY_DIR}")
    if(CMAKE_CONFIGURATION_TYPES)
      string(APPEND root "/$<CONFIG>")
    endif()
    set_target_properties(${arg_NAME} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${root}/${package_folder}")
  endif()
  # This step also removes the libraries of an earlier build, so it runs again when the list of targets changes.
  set(place "${python}" "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/run_step.py" place-module --module ${module})
  list(APPEND place --libraries ${library_files})
  set_property(TARGET ${arg_NAME} APPEND PROPERTY LINK_DEPENDS ${python_files} "${folder}/targets.cmake")
  add_custom_command(
    TARGET ${arg_NAME} POST_BUILD COMMAND ${place} --copy ${python_files} -d "$<TARGET_FILE_DIR:${arg_NAME}>" VERBATIM
  )

  if(NOT arg_NO_INSTALL)
    if(NOT DEFINED arg_DESTINATION)
      set(arg_DESTINATION "${package_folder}")
    endif()
    install(TARGETS ${shared_targets} LIBRARY DESTINATION "${arg_DESTINATION}" COMPONENT ${arg_NAME})
    install(FILES ${python_files} DESTINATION "${arg_DESTINATION}" COMPONENT ${arg_NAME})
    install(CODE "
      set(command [==[${place}]==])
      set(destination [==[${arg_DESTINATION}]==])
      cmake_path(ABSOLUTE_PATH destination BASE_DIRECTORY \"\${CMAKE_INSTALL_PREFIX}\")
      execute_process(COMMAND \${command} -d \"\$ENV{DESTDIR}\${destination}\" COMMAND_ERROR_IS_FATAL ANY)
    " COMPONENT ${arg_NAME})
  endif()
endfunction()

# The functions below are for `targets.cmake`.

# Adds generated sources to a target. They are linked after its other sources, even those that the project adds later.
function(_torchgen_lib_add_generated target)
  add_library(${target}_generated_sources INTERFACE)
  target_sources(${target}_generated_sources INTERFACE ${ARGN})
  target_link_libraries(${target} PRIVATE "$<BUILD_INTERFACE:${target}_generated_sources>")
  # Each has helpers of its own in an unnamed namespace.
  set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION TRUE)
  add_dependencies(${target} ${arg_NAME}_generate)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS FALSE CUDA_RUNTIME_LIBRARY Shared)
  # A project that asks for a CMake before 3.18 has no default for this, and our policies require a value.
  if("${CMAKE_CUDA_ARCHITECTURES}" STREQUAL "")
    set_target_properties(${target} PROPERTIES CUDA_ARCHITECTURES OFF)
  endif()
endfunction()

# Declares a shared library with exactly this file name, by which the Python module looks for it.
function(_torchgen_lib_add_shared_library target file rpath)
  add_library(${target} SHARED)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME "${file}" SUFFIX "")
  foreach(configuration IN LISTS CMAKE_CONFIGURATION_TYPES CMAKE_BUILD_TYPE)
    string(TOUPPER "${configuration}" configuration)
    set_target_properties(${target} PROPERTIES ${configuration}_POSTFIX "")
  endforeach()
  if(NOT target STREQUAL arg_NAME)
    set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "$<TARGET_FILE_DIR:${arg_NAME}>")
  endif()
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "${rpath}")

  if(APPLE)
    return()  # Its linker keeps every library that it is given.
  endif()
  # A program may name no symbol of the library, and the linker would then leave out its registrations.
  # As a link option, this would not pass through a static library in a project with the policies of CMake 3.16.
  set(keep "-Wl,--push-state,--no-as-needed \"$<TARGET_FILE:$<TARGET_NAME:${target}>>\" -Wl,--pop-state")
  target_link_libraries(${target} INTERFACE "${keep}")
endfunction()

# As a feature of the target, the standard is the least that it needs, and a project can choose a later one.
function(_torchgen_lib_require_standard target language standard)
  string(TOLOWER "${language}_std_${standard}" feature)
  if(feature IN_LIST CMAKE_${language}_COMPILE_FEATURES)
    target_compile_features(${target} PUBLIC ${feature})
  else()  # Before 3.25.2, CMake does not know that nvcc has C++20.
    target_compile_options(${target} PUBLIC "$<$<COMPILE_LANGUAGE:${language}>:-std=c++${standard}>")
  endif()
endfunction()
