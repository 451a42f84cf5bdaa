- func: successor(__torch__.torch.classes.myops.Counter counter) -> __torch__.torch.classes.myops.Counter
- func: joined(str[] words, str[]? more=None) -> str
- func: >-
    show(int bits=0x10, ScalarType dtype=bfloat16, Device device='cuda:1', bool[] flags=[True], float[2] scales=0.5,
    complex turn=2j, int[2] stride=3, SymInt[2] size=4) -> str
- func: show_from_cpp() -> str
- func: steps(int n, Device? device=None) -> Tensor
  dispatch: {CPU: steps_cpu, Meta: steps_meta}
- func: steps_on_cpu(int n) -> Tensor
  dispatch: {CPU: steps_on_cpu, Meta: steps_on_cpu}
- func: total(Dict(str, Tensor) terms) -> Tensor
  dispatch: {CPU: total_cpu}
- func: fill(Tensor x, Tensor(target!)? out=None, bool keeps_its_word=True) -> (Tensor(target!), Tensor)
  dispatch: {"CPU, Meta": fill_cpu}
- func: product(Tensor[2] pair, SymBool[] negates) -> Tensor
  dispatch: {"CPU, Meta": product_cpu}
- func: add_to(Tensor! total, float lambda) -> ()
  dispatch: {"CPU, Meta": add_to_cpu}
- func: delete(Tensor self, int new) -> Tensor
- func: twin(Tensor self, int lambda) -> Tensor
- func: twin.again(Tensor self, *, int lambda) -> Tensor
