# Lets a project ask for a release or a later one, as in `find_package(TorchgenLib 0.1)`.

file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/../__init__.py" version_line REGEX "^__version__ = ")
string(REGEX MATCH "[0-9]+(\\.[0-9]+)*" PACKAGE_VERSION "${version_line}")

if(PACKAGE_VERSION VERSION_GREATER_EQUAL PACKAGE_FIND_VERSION)
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
endif()
if(PACKAGE_VERSION VERSION_EQUAL PACKAGE_FIND_VERSION)
  set(PACKAGE_VERSION_EXACT TRUE)
endif()
