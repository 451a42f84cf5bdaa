// `rounding A B C` prints A * B + C as a stable library's `results` compute it, and then as plain C++ does.

#include <torchgen_lib/stable/described_values.h>

#include <cstdio>
#include <cstdlib>

double plain(double a, double b, double c) {
  return a * b + c;
}

int main(int, char** argv) {
  const double a = std::atof(argv[1]), b = std::atof(argv[2]), c = std::atof(argv[3]);
  std::printf("%a\n", torchgen_lib::stable::described::multiply_floats(a, b) + c);
  std::printf("%a\n", plain(std::atof(argv[1]), b, c));
}
