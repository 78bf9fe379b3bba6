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

/// An index from a tensor, which counts from the end if it is negative. One that is out of range sets `fault`.
template <class Index, class Extent>
REGRAFT_SCALAR Extent checked_index(Index index, Extent extent, i32* fault) {
  const i64 from_start = index < 0 ? i64{index} + extent : index;
  if (!inside(from_start, extent)) *fault = 1;
  return confine(from_start, extent);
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
    UNROLL for (u32& word : words.elements) word = shuffle_xor(word, mask);
    return bits_as<T>(words);
  }
}

/// Combines the values of each `kTeam` adjacent threads, and gives all of them the result. `kSite` tells the calls in
/// a kernel apart, so that each has shared memory of its own and needs one barrier.
template <auto kCombine, int kTeam, int kThreads, int kSite, class T>
REGRAFT_SCALAR T across(T value) {
  const int wavefront = wavefront_size();
  UNROLL for (int mask = 1; mask < kTeam && mask < 64; mask *= 2) {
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

template <class T>
REGRAFT_SCALAR T multiply_add(T x, T y, T z) {
#if defined(__HIP__) || defined(__CUDACC__)
  if constexpr (kSame<T, f32>) return ::fmaf(x, y, z);
  if constexpr (kSame<T, f64>) return ::fma(x, y, z);
#endif
  return add(mul(x, y), z);
}

/// Part of one operand of `multiply` on its way to shared memory: `kSide` rows or columns at `kStep` depths.
template <class T, int kSide, int kStep, int kExtent, int kDepth, bool kAlongDepth>
struct Slice {
  static constexpr int kEach = kSide / 16;
  static constexpr int kHeld = kSide * kStep / 256;
  using Tile = Pack<T, kEach>[kStep][17];
  T held[kHeld];

  static REGRAFT_SCALAR int side_of(u32 at) { return kAlongDepth ? at / kStep : at % kSide; }
  static REGRAFT_SCALAR int depth_of(u32 at) { return kAlongDepth ? at % kStep : at / kSide; }

  template <class Operand>
  REGRAFT_SCALAR void fetch(const Operand& operand, int first, int first_depth) {
    UNROLL for (int each = 0; each < kHeld; ++each) {
      const int side = first + side_of(each * 256 + thread_index());
      const int depth = first_depth + depth_of(each * 256 + thread_index());
      // With no branch around them, all the loads are in flight at once.
      const T value = operand(confine(side, kExtent), confine(depth, kDepth));
      held[each] = kDepth % kStep == 0 || depth < kDepth ? value : T{0};
    }
  }

  REGRAFT_SCALAR void share(Tile& tile) const {
    UNROLL for (int each = 0; each < kHeld; ++each) {
      const u32 side = side_of(each * 256 + thread_index());
      tile[depth_of(each * 256 + thread_index())][side / kEach][side % kEach] = held[each];
    }
  }
};

/// One square tile of a matrix product, by a block of 256 threads. Each operand is fetched along the axis on which it
/// is adjacent in memory, and while the slice before it is being multiplied.
template <class T, int kRows, int kColumns, int kDepth, int kSide, int kStep, bool kLeftAlongDepth,
          bool kRightAlongDepth, class Left, class Right, class Finish>
REGRAFT_SCALAR void multiply(const Left& left, const Right& right, const Finish& finish) {
  constexpr int kEach = kSide / 16;
  constexpr u32 kAcross = (kColumns + kSide - 1) / kSide;
  constexpr u32 kDown = (kRows + kSide - 1) / kSide;
  const int first_row = block_index() / kAcross % kDown * kSide;
  const int first_column = block_index() % kAcross * kSide;
  const int down = quotient<16>(thread_index());
  const int along = remainder<16>(thread_index());

  Slice<T, kSide, kStep, kRows, kDepth, kLeftAlongDepth> left_slice;
  Slice<T, kSide, kStep, kColumns, kDepth, kRightAlongDepth> right_slice;
  SHARED typename decltype(left_slice)::Tile left_tile, right_tile;
  T totals[kEach][kEach] = {};

  left_slice.fetch(left, first_row, 0);
  right_slice.fetch(right, first_column, 0);
  for (int depth = 0; depth < kDepth; depth += kStep) {
    left_slice.share(left_tile);
    right_slice.share(right_tile);
    barrier();
    if (depth + kStep < kDepth) {
      left_slice.fetch(left, first_row, depth + kStep);
      right_slice.fetch(right, first_column, depth + kStep);
    }
    UNROLL for (int step = 0; step < kStep; ++step) {
      const Pack<T, kEach> x = left_tile[step][down];
      const Pack<T, kEach> y = right_tile[step][along];
      UNROLL for (int i = 0; i < kEach; ++i) {
        UNROLL for (int j = 0; j < kEach; ++j) totals[i][j] = multiply_add(x[i], y[j], totals[i][j]);
      }
    }
    barrier();
  }
  UNROLL for (int i = 0; i < kEach; ++i) {
    UNROLL for (int j = 0; j < kEach; ++j) {
      const int row = first_row + down * kEach + i;
      const int column = first_column + along * kEach + j;
      if (row < kRows && column < kColumns) finish(row, column, totals[i][j]);
    }
  }
}

}  // namespace regraft::scalar
