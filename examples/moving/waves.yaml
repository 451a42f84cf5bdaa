- func: waves::block_mean(Tensor signal, int width=2) -> Tensor
  dispatch:
    CPU: ::dsp::block_mean
  autocast: float32
  results:
    - shape: "[signal.size(0) // width]"

- func: waves::block_mean_backward(Tensor grad, SymInt length, int width) -> Tensor
  dispatch:
    CPU: ::dsp::block_mean_backward
  results:
    - shape: "[length]"

- func: waves::find_peaks(Tensor signal, float height=0.0) -> Tensor
  dispatch:
    CPU: ::dsp::find_peaks
  results:
    - {shape: "[dynamic()]", dtype: int64}
