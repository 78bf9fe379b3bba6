// All that differs between hipRTC, NVRTC and a host compiler, but for the conversions.

#if defined(__HIP__) || defined(__CUDACC__)

#define REGRAFT_SCALAR __device__ inline __attribute__((always_inline))
#define KERNEL(threads) extern "C" __global__ __launch_bounds__(threads) void
#define ENTRY(kernel)
#define SHARED __shared__
#define UNROLL _Pragma("unroll")

namespace regraft::scalar {

REGRAFT_SCALAR int block_index() { return blockIdx.x; }
REGRAFT_SCALAR int thread_index() { return threadIdx.x; }
REGRAFT_SCALAR void barrier() { __syncthreads(); }
#ifdef __HIP__
REGRAFT_SCALAR int wavefront_size() { return warpSize; }
REGRAFT_SCALAR unsigned shuffle_xor(unsigned value, int mask) { return __shfl_xor(value, mask); }
#else
REGRAFT_SCALAR int wavefront_size() { return 32; }
REGRAFT_SCALAR unsigned shuffle_xor(unsigned value, int mask) { return __shfl_xor_sync(~0U, value, mask); }
#endif

}  // namespace regraft::scalar

#else

#define REGRAFT_SCALAR inline
#define KERNEL(threads) static void
#define ENTRY(kernel)                                                                 \
  extern "C" __attribute__((visibility("default"))) void kernel##_entry(              \
      rocm::HostThread* thread, void* const* arguments) {                             \
    current = thread;                                                                 \
    enter(kernel, arguments);                                                         \
  }
#define SHARED static
#define UNROLL

namespace regraft::scalar {

static rocm::HostThread* current;

static int block_index() { return current->block; }
static int thread_index() { return current->thread; }
static void barrier() { current->barrier(current); }
static int wavefront_size() { return current->wavefront_size; }
static unsigned shuffle_xor(unsigned value, int mask) { return current->shuffle_xor(current, value, mask); }

template <class... Pointers>
static void enter(void (*kernel)(Pointers...), void* const* arguments) {
  // Braces evaluate their elements from left to right.
  struct Call {
    Call(void (*function)(Pointers...), Pointers... pointers) { function(pointers...); }
  };
  Call{kernel, static_cast<Pointers>(*arguments++)...};
}

}  // namespace regraft::scalar

#endif
