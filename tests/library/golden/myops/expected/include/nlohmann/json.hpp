// PyTorch's functorch headers include this library, which its wheel lacks. Only inline functions that no generated
// code calls use it, so these declarations need no definitions. Where the real library is at hand, it is used.

#pragma GCC system_header

#if __has_include_next(<nlohmann/json.hpp>)
#include_next <nlohmann/json.hpp>
#elif !defined(TORCHGEN_LIB_JSON_STAND_IN)
#define TORCHGEN_LIB_JSON_STAND_IN

#include <string>

namespace nlohmann {

struct json {
  json();
  template <class T>
  explicit json(const T& value);

  static json parse(const std::string& text);
  std::string dump() const;
  template <class T>
  T get() const;
};

} // namespace nlohmann

#endif
