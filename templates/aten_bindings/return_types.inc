namespace {

// Makes the class of a named tuple. Like any class that is built in, it is never freed.
[[maybe_unused]] PyTypeObject* new_named_tuple(const char* name, std::initializer_list<const char*> field_names) {
  // Python finds the end of the fields by the empty one after them.
  auto* fields = new PyStructSequence_Field[field_names.size() + 1]{};
  int count = 0;
  for (const char* field_name : field_names) {
    fields[count++] = {field_name, ""};
  }
  PyStructSequence_Desc description{name, nullptr, fields, count};
  auto* type = new PyTypeObject{};
  if (PyStructSequence_InitType2(type, &description) != 0) {
    throw python_error();
  }
  type->tp_repr = reinterpret_cast<reprfunc>(torch::utils::returned_structseq_repr);
  return type;
}

} // namespace
