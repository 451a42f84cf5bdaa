// ${generated_comment}

// ops_headers:
${ops_headers}

// trace_method_definitions:
${trace_method_definitions}

// trace_wrapper_registrations:
${trace_wrapper_registrations}
