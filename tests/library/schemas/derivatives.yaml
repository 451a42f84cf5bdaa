- name: product
  pair: std::vector<Tensor>{myops::product({grad, pair[1]}, negates), myops::product({grad, pair[0]}, negates)}
