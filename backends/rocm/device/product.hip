// One tile of a matrix product, by one block.

namespace regraft::scalar {

struct ProductShape {
  int rows, columns, depth;                 ///< Of a slice: what the block multiplies between two barriers.
  int waves_down, waves_along, waves_deep;  ///< How the waves share a slice.
  int slices, stages;  ///< The most that there can be, and how many are in shared memory at a time.
  bool left_along_depth, right_along_depth;
  int run;  ///< The columns that `finish` takes at once.
  int shared_bytes;
};

/// `left(slice, line, chunk)` and `right` read the operands as `Transfer` asks, and `finish` takes the sums as
/// `deliver` gives them. There is at least one slice.
///
/// Two pipelines hide two waits. Slices travel to shared memory `stages - 1` ahead of the one in use, and fragments
/// travel to registers one step ahead, also across the barrier. With two stages and two steps to a slice:
///
///     global memory    slice 1 ................  slice 2 ................
///     shared memory    step 1      | barrier     step 0       step 1      | barrier
///     matrix unit      step 0      |             step 1       step 0      |
template <class Unit, ProductShape kShape, class Left, class Right, class Finish>
REGRAFT_SCALAR void multiply(u32 slices, const Left& left, const Right& right, const Finish& finish) {
  constexpr int kThreads = kShape.waves_down * kShape.waves_along * kShape.waves_deep * Unit::kLanes;
  constexpr int kDown = kShape.rows / kShape.waves_down / Unit::kSide;
  constexpr int kAlong = kShape.columns / kShape.waves_along / Unit::kSide;
  constexpr int kSteps = kShape.depth / kShape.waves_deep / Unit::kDepth;
  constexpr u32 kStages = kShape.stages;
  using Lefts = Operand<Unit, kShape.rows, kShape.depth, kShape.left_along_depth, kThreads>;
  using Rights = Operand<Unit, kShape.columns, kShape.depth, kShape.right_along_depth, kThreads>;
  using Results = Tile<typename Unit::Sum, kShape.columns>;
  constexpr u32 kStageBytes = Lefts::kBytes + Rights::kBytes;
  static_assert(kSteps > 0 && (kStages < kShape.slices ? kStages : kShape.slices) * kStageBytes <= kShape.shared_bytes);
  static_assert(kShape.waves_deep * kShape.rows * Results::kChunks * sizeof(Chunk) <= kShape.shared_bytes);

  Chunk* const area = shared_chunks<kShape.shared_bytes>();
  const u32 wave = quotient<Unit::kLanes>(thread_index());
  const u32 first_column = wave % kShape.waves_along * kAlong * Unit::kSide;
  const u32 first_row = wave / kShape.waves_along % kShape.waves_down * kDown * Unit::kSide;
  const u32 layer = wave / (kShape.waves_along * kShape.waves_down) % kShape.waves_deep;

  Lefts lefts;
  Rights rights;
  const auto left_tile = [&](u32 slice) INLINE { return typename Lefts::Place{area, slice % kStages * kStageBytes}; };
  const auto right_tile = [&](u32 slice) INLINE {
    return typename Rights::Place{area, slice % kStages * kStageBytes + Lefts::kBytes};
  };
  const auto in_slice = [](const auto& read, u32 slice) INLINE {
    return [&read, slice](i32 line, i32 chunk) INLINE { return read(slice, line, chunk); };
  };
  const auto begin = [&](u32 slice) INLINE {
    if (slice < slices) {
      lefts.begin(in_slice(left, slice), left_tile(slice));
      rights.begin(in_slice(right, slice), right_tile(slice));
    }
    group_copies();
  };
  const auto end = [&](u32 slice) INLINE {
    if (slice >= slices) return;
    lefts.end(in_slice(left, slice), left_tile(slice));
    rights.end(in_slice(right, slice), right_tile(slice));
  };

  struct Fragments {
    typename Unit::Left left[kDown];
    typename Unit::Right right[kAlong];
  };
  const auto read = [&](u32 slice, int step) INLINE {
    const auto own_left = Lefts::past(left_tile(slice), first_row, layer * kSteps);
    const auto own_right = Rights::past(right_tile(slice), first_column, layer * kSteps);
    Fragments fragments;
    UNROLL
    for (int i = 0; i < kDown; ++i) {
      fragments.left[i] = Lefts::template fragment<true>(own_left, i * Unit::kSide, step);
    }
    UNROLL
    for (int j = 0; j < kAlong; ++j) {
      fragments.right[j] = Rights::template fragment<false>(own_right, j * Unit::kSide, step);
    }
    return fragments;
  };
  typename Unit::Sums sums[kDown][kAlong] = {};
  const auto accumulate = [&](const Fragments& fragments) INLINE {
    UNROLL
    for (int i = 0; i < kDown; ++i) {
      UNROLL
      for (int j = 0; j < kAlong; ++j) Unit::multiply(sums[i][j], fragments.left[i], fragments.right[j]);
    }
  };
  /// Gives the first fragments of a slice. All have left the slice before it by then, so its stage is filled again.
  const auto enter = [&](u32 slice) INLINE {
    end(slice + kStages - 2);
    await_copies<kStages - 2>();
    barrier();
    const Fragments first = read(slice, 0);
    begin(slice + kStages - 1);
    return first;
  };

  UNROLL_BY(1)
  for (u32 slice = 0; slice + 1 < kStages; ++slice) {
    begin(slice);
    if (slice + 2 < kStages) end(slice);
  }
  Fragments current = enter(0);
  const auto finish_slice = [&](u32 slice) INLINE {
    UNROLL
    for (int step = 1; step < kSteps; ++step) {
      const Fragments next = read(slice, step);
      accumulate(current);
      current = next;
    }
  };
  const auto advance = [&](u32 slice) INLINE {
    finish_slice(slice);
    const Fragments next = enter(slice + 1);
    accumulate(current);
    current = next;
  };
  // With a turn of the loop for both stages, their addresses are constants.
  constexpr u32 kInTurn = kCopiesDirectly || kStages != 2 ? 1 : 2;
  UNROLL_BY(1)
  for (u32 turn = 0; turn < (slices - 1) / kInTurn; ++turn) {
    UNROLL
    for (u32 slice = 0; slice < kInTurn; ++slice) advance(turn * kInTurn + slice);
  }
  if ((slices - 1) % kInTurn != 0) advance(slices - 2);
  finish_slice(slices - 1);
  accumulate(current);

  barrier();
  const Results own_results = Results{area}.moved(layer * kShape.rows + first_row, first_column);
  UNROLL
  for (int i = 0; i < kDown; ++i) {
    UNROLL
    for (int j = 0; j < kAlong; ++j) {
      write_sums<Unit>(own_results.moved(i * Unit::kSide, j * Unit::kSide), sums[i][j]);
    }
  }
  barrier();
  deliver<kShape.rows, kShape.run, kShape.waves_deep, kThreads>(Results{area}, finish);
}

}  // namespace regraft::scalar
