// ${generated_comment}

// shard_id:
${shard_id}

// ops_headers:
${ops_headers}

// py_forwards:
${py_forwards}

// py_method_defs:
${py_method_defs}

// py_methods:
${py_methods}
