// ${generated_comment}

// unboxed_ops:
${unboxed_ops}
