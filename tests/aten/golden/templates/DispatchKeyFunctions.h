// ${generated_comment}

// dispatch_key: ${dispatch_key}

// inline_headers:
${inline_headers}
