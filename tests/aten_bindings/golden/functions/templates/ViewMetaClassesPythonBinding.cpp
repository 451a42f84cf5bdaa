// ${generated_comment}

// view_meta_bindings:
${view_meta_bindings}
