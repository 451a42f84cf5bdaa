// ${generated_comment}

// ops_headers:
${ops_headers}

// view_func_declarations is left out: it repeats the signatures of PyTorch's class ViewFunc, which are PyTorch's text.
// ViewFuncs.cpp has the definitions.
