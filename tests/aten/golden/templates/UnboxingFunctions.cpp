// ${generated_comment}

// definitions:
${definitions}
