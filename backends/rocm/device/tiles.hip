// Tiles of matrices in shared memory, and how a block fills them from global memory.

namespace regraft::scalar {

/// The unit in which tiles are written and read.
using Chunk = Pack<u32, 4>;

template <class T>
constexpr int kPerChunk = sizeof(Chunk) / sizeof(T);

/// A block's one area for tiles. CUDA allows more than 48 KB only if the launch asks for it.
template <int kBytes>
REGRAFT_SCALAR Chunk* shared_chunks() {
#if defined(__CUDACC__) && !defined(__HIP__)
  extern __shared__ Chunk area[];
#else
  SHARED Chunk area[kBytes / sizeof(Chunk)];
#endif
  return area;
}

/// A place in a tile with lines of `kLength` elements. Lanes often take the same chunk of eight lines at once, and
/// those would all lie in the same banks, so each line's chunks are permuted by an exclusive or with its number:
///
///     line 0:  0 1 2 3 4 5 6 7
///     line 1:  1 0 3 2 5 4 7 6
///     line 2:  2 3 0 1 6 7 4 5
///
/// Shorter lines share a row of banks, and so a permutation. `kStride` says that lines that far apart are written at
/// once, and gives them different permutations too.
///
/// A place is reached in moves: the wave's, the lane's, and one that is known while compiling. The permuted bits are
/// kept apart, so the last move is mostly an instruction's offset and takes no register. Moves must not carry into
/// each other.
template <class T, int kLength, int kStride = 0>
struct Tile {
  static constexpr u32 kChunks = kLength / kPerChunk<T>;
  static constexpr u32 kPeriod = kChunks % 8 == 0 ? 8 : kChunks & -kChunks;
  Chunk* area;
  u32 added = 0;  ///< These two are in bytes.
  u32 permuted = 0;

  REGRAFT_SCALAR Tile moved(u32 lines, u32 elements) const {
    constexpr u32 kMask = (kPeriod - 1) * sizeof(Chunk);
#ifdef __GFX11__
    u32 key = (lines ^ (lines / 2 & 4)) / (8 / kPeriod);  // Its right operands take lines 0 to 3 with 8 to 11.
#else
    u32 key = lines / (8 / kPeriod);
#endif
    if constexpr (kStride >= 8) key ^= lines / kStride;
    const u32 bytes = elements * u32{sizeof(T)};
    return {area, added + lines * kLength * u32{sizeof(T)} + (bytes & ~kMask), permuted ^ ((bytes ^ key * 16) & kMask)};
  }

  REGRAFT_SCALAR u32 offset() const { return added + permuted; }
  REGRAFT_SCALAR T* address() const { return reinterpret_cast<T*>(reinterpret_cast<char*>(area) + offset()); }
  REGRAFT_SCALAR Chunk& chunk() const { return *reinterpret_cast<Chunk*>(address()); }

  /// For runs of elements that are aligned to their length.
  template <int kCount>
  REGRAFT_SCALAR void write(Pack<T, kCount> run) const {
    constexpr int kPart = kCount < kPerChunk<T> ? kCount : kPerChunk<T>;
    const auto parts = bits_as<Pack<Pack<T, kPart>, kCount / kPart>>(run);
    UNROLL
    for (int part = 0; part < kCount / kPart; ++part) store(moved(0, part * kPart).address(), parts[part]);
  }

  template <int kCount>
  REGRAFT_SCALAR Pack<T, kCount> read() const {
    constexpr int kPart = kCount < kPerChunk<T> ? kCount : kPerChunk<T>;
    Pack<Pack<T, kPart>, kCount / kPart> parts;
    UNROLL
    for (int part = 0; part < kCount / kPart; ++part) parts[part] = load<kPart>(moved(0, part * kPart).address());
    return bits_as<Pack<T, kCount>>(parts);
  }
};

/// A chunk that lies in global memory just as it is wanted, or else is all zeros.
struct Source {
  const void* address;
  bool is_present;
};

#if __CUDA_ARCH__ >= 800
constexpr bool kCopiesDirectly = true;

template <class Tile>
REGRAFT_SCALAR u32 shared_address(Tile place) {
  return static_cast<u32>(__cvta_generic_to_shared(place.area)) + place.offset();
}
template <class Tile>
REGRAFT_SCALAR void start_copy(Tile to, Source from) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(to)), "l"(from.address),
               "r"(from.is_present ? 16 : 0));
}
REGRAFT_SCALAR void group_copies() { asm volatile("cp.async.commit_group;"); }
/// Waits for all but the latest groups.
template <int kLatest>
REGRAFT_SCALAR void await_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(kLatest) : "memory");
}
#else
constexpr bool kCopiesDirectly = false;

REGRAFT_SCALAR void group_copies() {}
template <int kLatest>
REGRAFT_SCALAR void await_copies() {}
#endif

/// Each byte of the selector numbers one of the eight bytes of the two words.
REGRAFT_SCALAR u32 pick_bytes(u32 low, u32 high, u32 selector) {
#ifdef __HIP__
  return __builtin_amdgcn_perm(high, low, selector);
#else
  u32 picked = 0;
  UNROLL
  for (int at = 0; at < 32; at += 8) picked |= u32((u64{high} << 32 | low) >> (selector >> at & 7) * 8 & 255) << at;
  return picked;
#endif
}

/// Fills a tile in two halves, so that the block can compute while its loads are in flight. `read(line, chunk)` gives
/// a `Source`, or a pack that it has computed, of a matrix of `kLines` by `kLength`.
///
/// With `kTurns`, the tile is the transpose of that matrix. A thread then takes one chunk from each of a few adjacent
/// lines, and writes eight bytes to each line of the tile that those chunks cross, or four if threads would be idle.
template <class T, int kLines, int kLength, bool kTurns, int kThreads>
struct Transfer {
  static constexpr u32 kChunks = kLength / kPerChunk<T>;
  static constexpr int kTurnedBytes = sizeof(T) < 8 && kLines * kChunks * sizeof(T) < 8 * kThreads ? 4 : 8;
  static constexpr int kTogether = kTurns ? kTurnedBytes / sizeof(T) : 1;
  /// The threads side by side on a line. A turn is free of bank conflicts if each eight take one group of lines.
  static constexpr u32 kAbreast = kTurns && kChunks % 8 == 0 ? 8 : kChunks & -kChunks;
  static constexpr u32 kGroups = kLines / kTogether;
  static constexpr int kRounds = (kGroups * kChunks + kThreads - 1) / kThreads;
  using Target = Tile<T, kTurns ? kLines : kLength, kTurns ? kPerChunk<T> : 0>;

  Chunk held[kRounds][kTogether];
  bool is_present[kRounds][kTogether];

  static REGRAFT_SCALAR i32 line_of(u32 piece) { return piece / kAbreast % kGroups * kTogether; }
  static REGRAFT_SCALAR i32 chunk_of(u32 piece) { return piece / (kAbreast * kGroups) * kAbreast + piece % kAbreast; }
  static REGRAFT_SCALAR Target moved(Target tile, u32 piece) {
    return kTurns ? tile.moved(chunk_of(piece) * kPerChunk<T>, line_of(piece))
                  : tile.moved(line_of(piece), chunk_of(piece) * kPerChunk<T>);
  }

  /// Calls `visit(round, line, chunk, place in the tile)` for each of this thread's pieces.
  template <class Visit>
  static REGRAFT_SCALAR void share_out(Target tile, const Visit& visit) {
    const u32 own = remainder<kThreads>(thread_index());
    UNROLL
    for (int round = 0; round < kRounds; ++round) {
      const u32 first = round * kThreads;
      if (first + kThreads > kGroups * kChunks && first + own >= kGroups * kChunks) break;
      visit(round, line_of(own) + line_of(first), chunk_of(own) + chunk_of(first), moved(moved(tile, own), first));
    }
  }

  template <class Read>
  static constexpr bool kIsPlain = requires(Read read) { read(0, 0).is_present; };
  template <class Read>
  static constexpr bool kIsDirect = kCopiesDirectly && !kTurns && kIsPlain<Read>;

  template <class Read>
  REGRAFT_SCALAR void begin(const Read& read, Target tile) {
    share_out(tile, [&](int round, i32 line, i32 chunk, Target place) INLINE {
      UNROLL
      for (int next = 0; next < kTogether; ++next) {
        const auto found = read(line + next, chunk);
        if constexpr (kIsDirect<Read>) {
          start_copy(place, found);
        } else if constexpr (kIsPlain<Read>) {
          held[round][next] = *static_cast<const Chunk*>(found.address);
          is_present[round][next] = found.is_present;
        } else {
          held[round][next] = bits_as<Chunk>(found);
        }
      }
    });
  }

  template <class Read>
  REGRAFT_SCALAR void end(const Read&, Target tile) {
    if constexpr (kIsDirect<Read>) return;
    share_out(tile, [&](int round, i32, i32, Target place) INLINE {
      Pack<Chunk, kTogether> chunks;
      UNROLL
      for (int next = 0; next < kTogether; ++next) {
        const bool is_kept = !kIsPlain<Read> || is_present[round][next];
        UNROLL
        for (int word = 0; word < 4; ++word) chunks[next][word] = is_kept ? held[round][next][word] : 0;
      }
      if constexpr (kTurns) {
        UNROLL
        for (int line = 0; line < kPerChunk<T>; ++line) {
          place.moved(line, 0).write(bits_as<Pack<T, kTogether>>(across(chunks, line)));
        }
      } else {
        place.chunk() = chunks[0];
      }
    });
  }

  /// The element at one place of each chunk. Whole words are moved, as compilers do that best.
  static REGRAFT_SCALAR auto across(const Pack<Chunk, kTogether>& chunks, int place) {
    const int word = place * sizeof(T) / 4;
    const auto pair = [&](int first) INLINE {
      const u32 selector = sizeof(T) == 2 ? 0x05040100 + place % 2 * 0x02020202 : 0x0400 + place % 4 * 0x0101;
      return pick_bytes(chunks[first][word], chunks[first + 1][word], selector);
    };
    Pack<u32, kTurnedBytes / 4> words;
    UNROLL
    for (int at = 0; at < kTurnedBytes / 4; ++at) {
      if constexpr (sizeof(T) == 8) words[at] = chunks[0][word + at];
      if constexpr (sizeof(T) == 4) words[at] = chunks[at][word];
      if constexpr (sizeof(T) == 2) words[at] = pair(2 * at);
      if constexpr (sizeof(T) == 1) words[at] = pick_bytes(pair(4 * at), pair(4 * at + 2), 0x05040100);
    }
    return words;
  }
};

}  // namespace regraft::scalar
