#pragma once
// The functorch headers include this library, which the wheel lacks. Only inline functions that nothing here calls
// use it, so these declarations need no definitions.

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
