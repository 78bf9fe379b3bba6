// The functions that generated kernels call for indices, wide accesses and whatever threads do together.

namespace regraft::scalar {

template <class T>
REGRAFT_SCALAR T infinity() {
  return bits_as<f32>(0x7f800000U);
}

template <class T>
REGRAFT_SCALAR T not_a_number() {
  return bits_as<f32>(0x7fc00000U);
}

// Indices. What is divided is never negative, and unsigned division is the cheaper.

template <i64 kDivisor, class Index>
REGRAFT_SCALAR Index quotient(Index index) {
  return wrapping(index) / wrapping(static_cast<Index>(kDivisor));
}

template <i64 kDivisor, class Index>
REGRAFT_SCALAR Index remainder(Index index) {
  return wrapping(index) % wrapping(static_cast<Index>(kDivisor));
}

/// One that is known only at run time. GPUs have no instruction that divides, so the host has worked out a multiplier
/// and a shift that do.
struct Divisor {
  i32 value;
  i64 reciprocal;
};

REGRAFT_SCALAR i32 quotient(i32 index, Divisor divisor) {
  const u32 high = u64{static_cast<u32>(index) * 2} * static_cast<u32>(divisor.reciprocal) >> 32;
  return high >> static_cast<u32>(divisor.reciprocal >> 32);
}
REGRAFT_SCALAR i32 remainder(i32 index, Divisor divisor) {
  return static_cast<u32>(index) - static_cast<u32>(quotient(index, divisor)) * divisor.value;
}
REGRAFT_SCALAR i64 quotient(i64 index, i64 divisor) { return wrapping(index) / wrapping(divisor); }
REGRAFT_SCALAR i64 remainder(i64 index, i64 divisor) { return wrapping(index) % wrapping(divisor); }

template <class Index, class Extent>
REGRAFT_SCALAR bool inside(Index index, Extent extent) {
  return index >= 0 && index < extent;
}

template <class Index, class Extent>
REGRAFT_SCALAR Extent confine(Index index, Extent extent) {
  return inside(index, extent) ? index : 0;
}

template <class Index, class Extent>
REGRAFT_SCALAR Extent nearest_inside(Index index, Extent extent) {
  return index < 0 ? 0 : index < extent ? index : extent - 1;
}

/// Of an index below `2 * (extent - 1)`.
template <class Index, class Extent>
REGRAFT_SCALAR Extent reflect(Index index, Extent extent) {
  return index < extent ? index : (extent - 1) - (index - (extent - 1));
}

/// An index from a tensor, which counts from the end if it is negative. One that is out of range sets `fault`, unless
/// it only stands in for an element of an empty tensor.
template <class Index, class Extent>
REGRAFT_SCALAR Extent checked_index(Index index, Extent extent, i32* fault, bool is_real) {
  const i64 from_start = index < 0 ? i64{index} + extent : index;
  if (is_real && !inside(from_start, extent)) *fault = 1;
  return confine(from_start, extent);
}

// Random numbers.

/// The number at a position of the SplitMix64 sequence that starts from `key`.
REGRAFT_SCALAR u64 random_bits(u64 key, u64 position) {
  u64 bits = key + ((position + 1) * 0x9e3779b97f4a7c15ULL);
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebULL;
  return bits ^ (bits >> 31U);
}

// Wide accesses.

template <class T, int kCount>
struct alignas(sizeof(T) * kCount < 16 ? sizeof(T) * kCount : 16) Pack {
  T elements[kCount];
  REGRAFT_SCALAR T& operator[](int lane) { return elements[lane]; }
  REGRAFT_SCALAR T operator[](int lane) const { return elements[lane]; }
};

/// Compilers split an access to narrow elements, but not one to the same bytes as whole words.
template <class T, int kCount>
REGRAFT_SCALAR auto as_words(Pack<T, kCount> pack) {
  if constexpr (sizeof(pack) < 4) {
    return pack;
  } else {
    return bits_as<Pack<u32, sizeof(pack) / 4>>(pack);
  }
}

/// An element within 4 GB of the start of its buffer. AMD's accesses add such an offset themselves.
template <class T>
REGRAFT_SCALAR T* nearby(T* buffer, i32 index) {
#ifdef __HIP__
  return (T*)((char*)buffer + static_cast<u32>(index) * u32{sizeof(T)});
#else
  return buffer + index;
#endif
}

template <int kCount, class T>
REGRAFT_SCALAR Pack<T, kCount> load(const T* address) {
  using Words = decltype(as_words(Pack<T, kCount>{}));
  return bits_as<Pack<T, kCount>>(*reinterpret_cast<const Words*>(address));
}

template <int kCount, class T>
REGRAFT_SCALAR void store(T* address, Pack<T, kCount> pack) {
  *reinterpret_cast<decltype(as_words(pack))*>(address) = as_words(pack);
}

// Threads together. Every thread of a block must make these calls.

template <class T>
REGRAFT_SCALAR T exchange(T value, int mask) {
  if constexpr (sizeof(T) < 4) {
    return static_cast<T>(shuffle_xor(value, mask));
  } else {
    auto words = bits_as<Pack<u32, sizeof(T) / 4>>(value);
    UNROLL
    for (u32& word : words.elements) word = shuffle_xor(word, mask);
    return bits_as<T>(words);
  }
}

/// Combines the values of each `kTeam` adjacent threads, and gives all of them the result. `kSite` tells the calls in
/// a kernel apart, so that each has shared memory of its own and needs one barrier.
template <auto kCombine, int kTeam, int kThreads, int kSite, class T>
REGRAFT_SCALAR T across(T value) {
  const int wavefront = wavefront_size();
  UNROLL
  for (int mask = 1; mask < kTeam && mask < 64; mask *= 2) {
    if (mask < wavefront) value = kCombine(value, exchange(value, mask));
  }
  if constexpr (kTeam > 32) {
    SHARED T partial[kThreads / 32];
    if (kTeam > wavefront) {
      const u32 thread = thread_index();
      if (thread % wavefront == 0) partial[thread / wavefront] = value;
      barrier();
      const T* team = partial + (thread / kTeam * (kTeam / wavefront));
      value = team[0];
      for (int at = 1; at < kTeam / wavefront; ++at) value = kCombine(value, team[at]);
    }
  }
  return value;
}

}  // namespace regraft::scalar
