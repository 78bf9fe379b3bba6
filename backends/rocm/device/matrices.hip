// Matrix instructions, behind one interface. A unit multiplies `kSide` rows by as many columns over a few depths at a
// time, with both operands and the sums spread over the `kLanes` lanes of a wave:
//
//     Element, Sum                  the types of the operands and of the sums
//     kDepth                        the depth of one multiplication
//     left(place), right(place)     the fragment of `kSide` lines that starts at this place in a tile
//     multiply(sums, left, right)   adds their product to the lane's `kHeld` sums
//     first_row(), first_column()   where the lane's first sum lies
//     row(at), column(at)           how far from that its sum number `at` does; `kRun` in a row are adjacent
//
// A unit that `kChains` can also make a left fragment from sums without leaving its registers.

namespace regraft::scalar {

template <int kLanes>
REGRAFT_SCALAR u32 lane_index() {
  return remainder<kLanes>(thread_index());
}

template <class T>
REGRAFT_SCALAR auto no_sum() {
  if constexpr (kNarrowFloat<T>) {
    return f32{};
  } else if constexpr (sizeof(T) < 4) {
    return i32{};
  } else {
    return T{};
  }
}

template <class T>
using SumOf = decltype(no_sum<T>());

/// Each lane has two rows, eight apart, and four neighbouring lanes share them.
template <class T>
struct InQuads {
  using Element = T;
  using Sum = SumOf<T>;
  static constexpr int kSide = 16, kLanes = 32, kHeld = 8, kRun = 2, kOwnRows = 2;
  static constexpr int kNearestInRow = 1, kFarthestInRow = 2;  ///< The lanes of a row differ in these bits.
  using Sums = Pack<Sum, kHeld>;

  static REGRAFT_SCALAR i32 first_row() { return lane_index<32>() / 4; }
  static REGRAFT_SCALAR i32 first_column() { return lane_index<4>() * 2; }
  static REGRAFT_SCALAR constexpr int row(int at) { return at / 2 % 2 * 8; }
  static REGRAFT_SCALAR constexpr int column(int at) { return at / 4 * 8 + at % 2; }
  static REGRAFT_SCALAR i32 depth_of_column(i32 column) { return column; }
};

/// Ordinary arithmetic, for the host and for the types that a device has no instruction for.
template <class T>
struct Plain : InQuads<T> {
  using Sum = SumOf<T>;
  static constexpr int kDepth = kPerChunk<T>;
  static constexpr bool kReadsAcross = false, kChains = false;
  using Left = Pack<Pack<T, kDepth>, 2>;
  using Right = Pack<Pack<T, kDepth>, 4>;

  template <class Tile>
  static REGRAFT_SCALAR Left left(Tile place) {
    Left lines;
    UNROLL
    for (int at = 0; at < 2; ++at)
      lines[at] = place.moved(Plain::first_row(), 0).moved(at * 8, 0).template read<kDepth>();
    return lines;
  }

  template <class Tile>
  static REGRAFT_SCALAR Right right(Tile place) {
    Right lines;
    UNROLL
    for (int at = 0; at < 4; ++at) {
      lines[at] = place.moved(Plain::first_column(), 0).moved(at / 2 * 8 + at % 2, 0).template read<kDepth>();
    }
    return lines;
  }

  static REGRAFT_SCALAR void multiply(Pack<Sum, 8>& sums, const Left& left, const Right& right) {
    UNROLL
    for (int depth = 0; depth < kDepth; ++depth) {
      Sum x[2], y[4];
      UNROLL
      for (int at = 0; at < 2; ++at) x[at] = cast<Sum>(left.elements[at].elements[depth]);
      UNROLL
      for (int at = 0; at < 4; ++at) y[at] = cast<Sum>(right.elements[at].elements[depth]);
      UNROLL
      for (int at = 0; at < 8; ++at) sums[at] = multiply_add(x[at / 2 % 2], y[at / 4 * 2 + at % 2], sums[at]);
    }
  }

  static REGRAFT_SCALAR Sum multiply_add(Sum x, Sum y, Sum z) {
#if defined(__HIP__) || defined(__CUDACC__)
    if constexpr (kSame<Sum, f32>) return ::fmaf(x, y, z);
    if constexpr (kSame<Sum, f64>) return ::fma(x, y, z);
#endif
    return add(mul(x, y), z);
  }
};

#if defined(__HIP__)

template <class T, int kCount>
using Vector = T __attribute__((ext_vector_type(kCount)));

/// Each lane has adjacent columns of one row. AMD's instructions give it rows of one column, so they are asked for the
/// transposed product, with the operands exchanged.
template <class T, int kWave>
struct InRuns {
  using Element = T;
  using Sum = SumOf<T>;
  static constexpr int kSide = 16, kLanes = kWave, kHeld = 256 / kWave, kRun = kHeld, kOwnRows = 1;
  static constexpr int kNearestInRow = 16, kFarthestInRow = kWave / 2;
  static constexpr bool kReadsAcross = false, kChains = true;
  using Sums = Vector<Sum, kHeld>;

  static REGRAFT_SCALAR i32 first_row() { return lane_index<16>(); }
  static REGRAFT_SCALAR i32 first_column() { return lane_index<kWave>() / 16 * kHeld; }
  static REGRAFT_SCALAR constexpr int row(int) { return 0; }
  static REGRAFT_SCALAR constexpr int column(int at) { return at; }

  /// A chunk for each lane, from as many tiles of sums as fill one.
  static REGRAFT_SCALAR Chunk rounded(const Sums* sums) {
    Pack<T, kPerChunk<T>> elements;
    UNROLL
    for (int at = 0; at < kPerChunk<T>; ++at) elements[at] = cast<T, Sum>(sums[at / kHeld][at % kHeld]);
    return bits_as<Chunk>(elements);
  }

  /// The depth that a column of the sums has in that chunk. Two tiles of four each are dealt out in turn.
  static REGRAFT_SCALAR i32 depth_of_column(u32 column) {
    return kPerChunk<T> == kHeld ? column : column / 32 * 32 + column % 16 / 4 * 8 + column / 16 % 2 * 4 + column % 4;
  }
};

/// The order of the depths within a step does not matter while both operands agree on it, so a lane reads a whole chunk
/// and feeds its parts to several instructions.
template <class Part, class Sums, class Instruction>
REGRAFT_SCALAR void in_parts(Sums& sums, Chunk left, Chunk right, const Instruction& instruction) {
  using Parts = Pack<Part, sizeof(Chunk) / sizeof(Part)>;
  UNROLL
  for (int at = 0; at < sizeof(Chunk) / sizeof(Part); ++at) {
    sums = instruction(bits_as<Parts>(right)[at], bits_as<Parts>(left)[at], sums);
  }
}

#define IN_PARTS(Part, ...) in_parts<Part>(sums, left, right, [](auto a, auto b, auto c) INLINE { return __VA_ARGS__; })

template <class T>
constexpr bool kFiveExponentBits = kSame<T, f8e5m2> || kSame<T, f8e5m2fnuz>;

using Halves4 = Vector<_Float16, 4>;
using Shorts4 = Vector<i16, 4>;
using Halves8 = Vector<_Float16, 8>;
using Shorts8 = Vector<i16, 8>;
using Words2 = Vector<i32, 2>;
using Words4 = Vector<i32, 4>;

/// CDNA's matrix cores.
template <class T>
struct Mfma : InRuns<T, 64> {
  static constexpr int kDepth = 4 * kPerChunk<T>;
  using Left = Chunk;
  using Right = Chunk;
  using Sums = typename Mfma::InRuns::Sums;

  template <class Tile>
  static REGRAFT_SCALAR Chunk left(Tile place) {
    return place.moved(lane_index<16>(), lane_index<64>() / 16 * kPerChunk<T>).chunk();
  }
  template <class Tile>
  static REGRAFT_SCALAR Chunk right(Tile place) {
    return left(place);
  }
  static REGRAFT_SCALAR Chunk chain(const Sums* sums) { return Mfma::rounded(sums); }

  static REGRAFT_SCALAR void multiply(Sums& sums, Chunk left, Chunk right) {
    if constexpr (kSame<T, f16>) {
      IN_PARTS(Halves4, __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0));
    } else if constexpr (kSame<T, bf16>) {
      IN_PARTS(Shorts4, __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(a, b, c, 0, 0, 0));
    } else if constexpr (kSame<T, f32>) {
      IN_PARTS(f32, __builtin_amdgcn_mfma_f32_16x16x4f32(a, b, c, 0, 0, 0));
    } else if constexpr (kSame<T, i8>) {
#ifdef __gfx90a__
      IN_PARTS(i32, __builtin_amdgcn_mfma_i32_16x16x16i8(a, b, c, 0, 0, 0));
#else
      IN_PARTS(i64, __builtin_amdgcn_mfma_i32_16x16x32_i8(a, b, c, 0, 0, 0));
#endif
    } else if constexpr (kFiveExponentBits<T>) {
      IN_PARTS(i64, __builtin_amdgcn_mfma_f32_16x16x32_bf8_bf8(a, b, c, 0, 0, 0));
    } else {
      IN_PARTS(i64, __builtin_amdgcn_mfma_f32_16x16x32_fp8_fp8(a, b, c, 0, 0, 0));
    }
  }
};

/// Their larger form, for products of 16-bit floats: half as many instructions, with half as many operands.
template <class T>
struct WideMfma {
  using Element = T;
  using Sum = f32;
  static constexpr int kSide = 32, kLanes = 64, kHeld = 16, kRun = 4, kDepth = 16;
  static constexpr bool kReadsAcross = false;
  using Left = Chunk;
  using Right = Chunk;
  using Sums = Vector<f32, kHeld>;

  static REGRAFT_SCALAR i32 first_row() { return lane_index<32>(); }
  static REGRAFT_SCALAR i32 first_column() { return lane_index<64>() / 32 * kRun; }
  static REGRAFT_SCALAR constexpr int row(int) { return 0; }
  static REGRAFT_SCALAR constexpr int column(int at) { return at / kRun * 8 + at % kRun; }

  template <class Tile>
  static REGRAFT_SCALAR Chunk left(Tile place) {
    return place.moved(lane_index<32>(), lane_index<64>() / 32 * kPerChunk<T>).chunk();
  }
  template <class Tile>
  static REGRAFT_SCALAR Chunk right(Tile place) {
    return left(place);
  }

  static REGRAFT_SCALAR void multiply(Sums& sums, Chunk left, Chunk right) {
    if constexpr (kSame<T, f16>) {
      IN_PARTS(Halves4, __builtin_amdgcn_mfma_f32_32x32x8f16(a, b, c, 0, 0, 0));
    } else {
      IN_PARTS(Shorts4, __builtin_amdgcn_mfma_f32_32x32x8bf16_1k(a, b, c, 0, 0, 0));
    }
  }
};

#ifdef __GFX11__

/// RDNA 3's. Both halves of a wave hold the whole of each operand.
template <class T>
struct Wmma : InRuns<T, 32> {
  static constexpr int kDepth = 16;
  using Left = Pack<Chunk, sizeof(T)>;
  using Right = Left;
  using Sums = typename Wmma::InRuns::Sums;

  template <class Tile>
  static REGRAFT_SCALAR Left left(Tile place) {
    return bits_as<Left>(place.moved(lane_index<16>(), 0).template read<kDepth>());
  }
  /// The halves of a wave get the sums of alternate lanes, which this order makes adjacent columns.
  template <class Tile>
  static REGRAFT_SCALAR Right right(Tile place) {
    return bits_as<Right>(place.moved(lane_index<2>() * 8 + lane_index<16>() / 2, 0).template read<kDepth>());
  }

  static REGRAFT_SCALAR Left chain(const Sums* sums) {
    const Chunk own = Wmma::rounded(sums);
    const Chunk other = exchange(own, 16);
    Left both;
    UNROLL
    for (int at = 0; at < 8; ++at) both[at / 4][at % 4] = lane_index<32>() / 16 == at / 4 ? own[at % 4] : other[at % 4];
    return both;
  }

  static REGRAFT_SCALAR void multiply(Sums& sums, const Left& left, const Right& right) {
    if constexpr (kSame<T, f16>) {
      using Halves = Vector<_Float16, 16>;
      sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(bits_as<Halves>(right), bits_as<Halves>(left), sums);
    } else if constexpr (kSame<T, bf16>) {
      using Shorts = Vector<i16, 16>;
      sums = __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(bits_as<Shorts>(right), bits_as<Shorts>(left), sums);
    } else {
      sums = __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(true, bits_as<Words4>(right), true, bits_as<Words4>(left), sums,
                                                        false);
    }
  }
};

#elif defined(__GFX12__)

/// RDNA 4's.
template <class T>
struct Wmma : InRuns<T, 32> {
  static constexpr int kDepth = 2 * kPerChunk<T>;
  using Left = Chunk;
  using Right = Chunk;
  using Sums = typename Wmma::InRuns::Sums;

  template <class Tile>
  static REGRAFT_SCALAR Chunk left(Tile place) {
    return place.moved(lane_index<16>(), lane_index<32>() / 16 * kPerChunk<T>).chunk();
  }
  template <class Tile>
  static REGRAFT_SCALAR Chunk right(Tile place) {
    return left(place);
  }
  static REGRAFT_SCALAR Chunk chain(const Sums* sums) { return Wmma::rounded(sums); }

  static REGRAFT_SCALAR void multiply(Sums& sums, Chunk left, Chunk right) {
    if constexpr (kSame<T, f16>) {
      IN_PARTS(Halves8, __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(a, b, c));
    } else if constexpr (kSame<T, bf16>) {
      IN_PARTS(Shorts8, __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12(a, b, c));
    } else if constexpr (kSame<T, i8>) {
      IN_PARTS(Words2, __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32_gfx12(true, a, true, b, c, false));
    } else if constexpr (kFiveExponentBits<T>) {
      IN_PARTS(Words2, __builtin_amdgcn_wmma_f32_16x16x16_bf8_bf8_w32_gfx12(a, b, c));
    } else {
      IN_PARTS(Words2, __builtin_amdgcn_wmma_f32_16x16x16_fp8_fp8_w32_gfx12(a, b, c));
    }
  }
};

#endif

#elif __CUDA_ARCH__ >= 800

#define MMA(shape_and_types, kind)                                                                           \
  asm("mma.sync.aligned." shape_and_types " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
      : "+" kind(sums[4 * half]), "+" kind(sums[4 * half + 1]), "+" kind(sums[4 * half + 2]),                \
        "+" kind(sums[4 * half + 3])                                                                         \
      : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "r"(right[2 * half]), "r"(right[2 * half + 1]))

/// NVIDIA's tensor cores. They can also read 16-bit operands across the lines of a tile, so that no tile is turned.
template <class T>
struct Mma : InQuads<T> {
  static constexpr int kDepth = 2 * kPerChunk<T>;
  static constexpr bool kReadsAcross = sizeof(T) == 2, kChains = true;
  using Left = Chunk;
  using Right = Chunk;
  using Sums = typename InQuads<T>::Sums;

  /// Four squares of eight lines by one chunk: down and then along, or else along and then down.
  template <bool kDownFirst, bool kAcross, class Tile>
  static REGRAFT_SCALAR Chunk squares(Tile place) {
    const u32 lane = lane_index<32>();
    const u32 address = shared_address(kDownFirst ? place.moved(lane % 16, lane / 16 * kPerChunk<T>)
                                                  : place.moved(lane / 16 * 8 + lane % 8, lane / 8 % 2 * kPerChunk<T>));
    Chunk words;
    if constexpr (kAcross) {
      asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                   : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                   : "r"(address));
    } else {
      asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                   : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                   : "r"(address));
    }
    return words;
  }

  template <class Tile>
  static REGRAFT_SCALAR Chunk left(Tile place) {
    return squares<true, false>(place);
  }
  template <class Tile>
  static REGRAFT_SCALAR Chunk right(Tile place) {
    return squares<false, false>(place);
  }
  template <bool kIsLeft, class Tile>
  static REGRAFT_SCALAR Chunk across(Tile place) {
    return squares<!kIsLeft, true>(place);
  }

  static REGRAFT_SCALAR Chunk chain(const Sums* sums) {
    Chunk words;
    UNROLL
    for (int at = 0; at < 4; ++at) {
      const f32 low = sums[0][2 * at], high = sums[0][2 * at + 1];
      if constexpr (kSame<T, f16>) {
        asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(words[at]) : "f"(high), "f"(low));
      } else {
        asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(words[at]) : "f"(high), "f"(low));
      }
    }
    return words;
  }

  static REGRAFT_SCALAR void multiply(Sums& sums, Chunk left, Chunk right) {
    UNROLL
    for (int half = 0; half < 2; ++half) {
      if constexpr (kSame<T, f16>) {
        MMA("m16n8k16.row.col.f32.f16.f16.f32", "f");
      } else if constexpr (kSame<T, bf16>) {
        MMA("m16n8k16.row.col.f32.bf16.bf16.f32", "f");
      } else if constexpr (kSame<T, i8>) {
        MMA("m16n8k32.row.col.s32.s8.s8.s32", "r");
      } else if constexpr (kSame<T, f8e4m3fn>) {
        MMA("m16n8k32.row.col.f32.e4m3.e4m3.f32", "f");
      } else {
        MMA("m16n8k32.row.col.f32.e5m2.e5m2.f32", "f");
      }
    }
  }
};

#endif

/// `kSides` rows of a left operand or columns of a right one, by `kDepth` depths, on their way from global memory to a
/// unit. It is read along the axis on which it is adjacent, and turned if the unit cannot read it that way.
template <class Unit, int kSides, int kDepth, bool kAlongDepth, int kThreads>
struct Operand : Transfer<typename Unit::Element, kAlongDepth ? kSides : kDepth, kAlongDepth ? kDepth : kSides,
                          !kAlongDepth && !Unit::kReadsAcross, kThreads> {
  using Place = typename Operand::Target;
  static constexpr bool kLiesAcross = !kAlongDepth && Unit::kReadsAcross;
  static constexpr u32 kBytes = kSides * kDepth * sizeof(typename Unit::Element);

  /// On by so many rows or columns, and so many of the unit's multiplications.
  static REGRAFT_SCALAR Place past(Place place, u32 sides, u32 steps) {
    return kLiesAcross ? place.moved(steps * Unit::kDepth, sides) : place.moved(sides, steps * Unit::kDepth);
  }

  template <bool kIsLeft>
  static REGRAFT_SCALAR auto fragment(Place first, u32 sides, u32 steps) {
    if constexpr (kLiesAcross) {
      return Unit::template across<kIsLeft>(past(first, sides, steps));
    } else if constexpr (kIsLeft) {
      return Unit::left(past(first, sides, steps));
    } else {
      return Unit::right(past(first, sides, steps));
    }
  }
};

/// Writes one unit's sums to a tile, in its type.
template <class Unit, class T, int kLength>
REGRAFT_SCALAR void write_sums(Tile<T, kLength> place, const typename Unit::Sums& sums) {
  UNROLL
  for (int first = 0; first < Unit::kHeld; first += Unit::kRun) {
    Pack<T, Unit::kRun> run;
    UNROLL
    for (int at = 0; at < Unit::kRun; ++at) run[at] = cast<T, typename Unit::Sum>(sums[first + at]);
    place.moved(Unit::first_row(), Unit::first_column()).moved(Unit::row(first), Unit::column(first)).write(run);
  }
}

/// Calls `finish(row, run, totals)` for each `kRun` adjacent columns of a tile of sums, with neighbouring threads on
/// neighbouring runs, so that the stores are wide whatever the unit. `kCopies` tiles in a row are added up first.
template <int kRows, int kRun, int kCopies, int kThreads, class Sum, int kColumns, class Finish>
REGRAFT_SCALAR void deliver(Tile<Sum, kColumns> tile, const Finish& finish) {
  constexpr u32 kRuns = kColumns / kRun;
  const u32 own = remainder<kThreads>(thread_index());
  UNROLL_BY(4)
  for (u32 first = 0; first < kRows * kRuns; first += kThreads) {
    if (kRows * kRuns % kThreads != 0 && first + own >= kRows * kRuns) break;
    // Mostly a thread keeps its columns, and what depends on them alone is then loaded once.
    const i32 row = kThreads % kRuns == 0 ? own / kRuns + first / kRuns : (own + first) / kRuns;
    const i32 run = (kThreads % kRuns == 0 ? own : own + first) % kRuns;
    const auto place = tile.moved(row, run * kRun);
    Pack<Sum, kRun> totals = place.template read<kRun>();
    UNROLL
    for (int copy = 1; copy < kCopies; ++copy) {
      const Pack<Sum, kRun> more = place.moved(copy * kRows, 0).template read<kRun>();
      UNROLL
      for (int at = 0; at < kRun; ++at) totals[at] = add(totals[at], more[at]);
    }
    finish(row, run, totals);
  }
}

}  // namespace regraft::scalar
