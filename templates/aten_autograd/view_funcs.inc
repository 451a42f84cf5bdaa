namespace {

// Visits each value of the type `T` in a member, which is one such value, an optional one, or a list.
template <class T, class Member, class Visit>
void for_each_value(Member& member, const Visit& visit) {
  using Plain = std::remove_const_t<Member>;
  if constexpr (std::is_same_v<Plain, T>) {
    visit(member);
  } else if constexpr (std::is_same_v<Plain, std::optional<T>>) {
    member.has_value() ? visit(*member) : void();
  } else {
    std::for_each(member.begin(), member.end(), visit);
  }
}

template <class T, class... Members>
std::vector<T> values_in(const Members&... members) {
  std::vector<T> values;
  (for_each_value<T>(members, [&](const T& value) { values.push_back(value); }), ...);
  return values;
}

template <class T, class... Members>
void replace(std::vector<T>& given, Members&... members) {
  TORCH_INTERNAL_ASSERT(given.size() == values_in<T>(members...).size());
  [[maybe_unused]] auto next = given.begin();
  (for_each_value<T>(members, [&](T& value) { value = std::move(*next++); }), ...);
}

} // namespace
