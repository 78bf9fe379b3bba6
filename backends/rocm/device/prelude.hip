// All that differs between hipRTC, NVRTC and a host compiler, but for the conversions and the matrix instructions.

#define INLINE __attribute__((always_inline))

#if defined(__HIP__) || defined(__CUDACC__)

#define REGRAFT_SCALAR __device__ inline __attribute__((always_inline))
#ifdef __HIP__
// Room for two waves on each SIMD. On CDNA that also keeps sums in ordinary registers, where they are not copied about.
#define KERNEL(threads) extern "C" __global__ __launch_bounds__(threads, threads > 512 ? 4 : 2) void
#else
#define KERNEL(threads) extern "C" __global__ __launch_bounds__(threads) void
#endif
#define ENTRY(kernel)
#define SHARED __shared__
#define UNROLL _Pragma("unroll")
#define PRAGMA(text) _Pragma(#text)
#define UNROLL_BY(count) PRAGMA(unroll count)

namespace regraft::scalar {

REGRAFT_SCALAR int block_index() { return blockIdx.x; }
REGRAFT_SCALAR int thread_index() { return threadIdx.x; }
REGRAFT_SCALAR void barrier() { __syncthreads(); }
#ifdef __HIP__
REGRAFT_SCALAR int wavefront_size() { return warpSize; }
REGRAFT_SCALAR unsigned shuffle_xor(unsigned value, int mask) { return __shfl_xor(value, mask); }
REGRAFT_SCALAR float quick_exp2(float x) { return __builtin_amdgcn_exp2f(x); }
#else
REGRAFT_SCALAR int wavefront_size() { return 32; }
REGRAFT_SCALAR unsigned shuffle_xor(unsigned value, int mask) { return __shfl_xor_sync(~0U, value, mask); }
REGRAFT_SCALAR float quick_exp2(float x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}
#endif

#if __CUDA_ARCH__ >= 900
// A kernel may be started while those before it still run, which hides the time that a launch takes. Until it has
// waited for them it touches only weights.
REGRAFT_SCALAR void await_earlier_kernels() {
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
}

/// The whole launch brings the start of a weight into the cache.
template <unsigned kBytes>
REGRAFT_SCALAR void prefetch(const void* weight) {
  for (unsigned at = (blockIdx.x * blockDim.x + threadIdx.x) * 128; at < kBytes; at += gridDim.x * blockDim.x * 128) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(static_cast<const char*>(weight) + at));
  }
}
#endif

}  // namespace regraft::scalar

#else

#define REGRAFT_SCALAR inline
#define KERNEL(threads) static void
#define ENTRY(kernel)                                                                             \
  extern "C" __attribute__((visibility("default"))) void kernel##_entry(rocm::HostThread* thread, \
                                                                        void* const* arguments) { \
    current = thread;                                                                             \
    enter(kernel, arguments);                                                                     \
  }
#define SHARED static
#define UNROLL
#define UNROLL_BY(count)

namespace regraft::scalar {

static rocm::HostThread* current;

static int block_index() { return current->block; }
static int thread_index() { return current->thread; }
static void barrier() { current->barrier(current); }
static int wavefront_size() { return current->wavefront_size; }
static unsigned shuffle_xor(unsigned value, int mask) { return current->shuffle_xor(current, value, mask); }
static float quick_exp2(float x) { return __builtin_exp2f(x); }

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
