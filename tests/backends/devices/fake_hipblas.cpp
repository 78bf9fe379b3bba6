// A hipBLAS that starts rocBLAS, and says when it is asked for a product.
#include <cstdio>

// NOLINTBEGIN(readability-identifier-naming): the names are hipBLAS's
extern "C" {

int fake_rocblas_start();

int hipblasCreate(void** /*handle*/) { return fake_rocblas_start(); }
int hipblasDestroy(void* /*handle*/) { return 0; }
int hipblasSetStream(void* /*handle*/, void* /*stream*/) { return 0; }

int hipblasGemmStridedBatchedEx_v2() {
  std::fputs("hipBLAS multiplies\n", stderr);
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
