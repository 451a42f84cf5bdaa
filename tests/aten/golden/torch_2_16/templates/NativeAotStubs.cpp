// ${generated_comment}

// native_aot_stub_definitions:
${native_aot_stub_definitions}
