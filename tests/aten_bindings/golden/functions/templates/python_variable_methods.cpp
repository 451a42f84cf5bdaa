// ${generated_comment}

// py_method_defs:
${py_method_defs}

// py_methods:
${py_methods}
