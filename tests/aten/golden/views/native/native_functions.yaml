# A view, the form that turns `self` into that view, and the form that copies it.
- func: window(Tensor(a) self, int dim, SymInt[] size) -> Tensor(a)
  variants: function, method
  dispatch:
    CompositeExplicitAutograd: window
- func: window_(Tensor(a!) self, int dim, SymInt[] size) -> Tensor(a!)
  variants: method
  dispatch:
    CompositeExplicitAutograd: window_
  tags: inplace_view
- func: window_copy(Tensor self, int dim, SymInt[] size) -> Tensor
  dispatch:
    CompositeExplicitAutogradNonFunctional: window_copy_symint
  autogen: window_copy.out
  tags: view_copy

# Returns many views.
- func: rows(Tensor(a -> *) self, int dim=0) -> Tensor(a)[]
  dispatch:
    CompositeExplicitAutograd: rows
- func: rows_copy(Tensor self, int dim=0) -> Tensor[]
  dispatch:
    CompositeExplicitAutogradNonFunctional: rows_copy
  tags: view_copy

# A view that is made of other views.
- func: first_row(Tensor(a) self) -> Tensor(a)
