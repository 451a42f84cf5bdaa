// ${generated_comment}

// ops_headers:
${ops_headers}

// py_forwards:
${py_forwards}

// py_method_defs:
${py_method_defs}

// py_methods:
${py_methods}
