# Schemas that PyTorch registers, but that ATen could not have.
- func: weigh_(Tensor! scores, (Tensor, float)[] terms, bool[] keep=[True]) -> None
  dispatch:
    CPU: weigh_cpu
- func: project(Tensor x, Tensor(target!)? target=None, ScalarType as_type=bfloat16) -> (Tensor(target!), Tensor)
  dispatch:
    CPU: project_cpu
- func: new(int size, Device device='cpu', __torch__.torch.classes.myops.Pool? auto=None) -> Tensor
  dispatch:
    CPU: new_cpu
