// ${generated_comment}
${text}
