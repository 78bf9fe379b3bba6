// A rocBLAS that, like the real one, aborts on a GPU for which it has no kernels. FAKE_BLAS_GPU is the one that it has.
#include <cstdlib>
#include <string_view>

extern "C" int fake_rocblas_start() {
  const char* gpus = std::getenv("FAKE_GPUS");
  const char* known = std::getenv("FAKE_BLAS_GPU");
  if (gpus == nullptr || known == nullptr || !std::string_view(gpus).starts_with(known)) std::abort();
  return 0;
}
