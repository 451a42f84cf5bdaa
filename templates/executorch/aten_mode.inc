template <size_t Size>
std::array<bool, Size> to_array(const EValue& value) {
  const auto list = value.toBoolList();
  ET_CHECK_MSG(list.size() == Size, "a list of bool has the wrong size");
  std::array<bool, Size> array{};
  std::copy(list.begin(), list.end(), array.begin());
  return array;
}

[[maybe_unused]] std::nullopt_t to_none(const EValue& value) {
  ET_CHECK_MSG(value.isNone(), "a program cannot give a generator");
  return std::nullopt;
}
