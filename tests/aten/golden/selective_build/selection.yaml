operators:
  aten::tally: {}
