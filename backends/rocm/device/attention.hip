// A softmax and the product that follows it, for some rows of scores, by one block. The scores are never stored.

namespace regraft::scalar {

/// Which rows get weights of 0, where a softmax would give NaN.
enum class Zeroed { none, hidden, nan };

struct AttentionShape {
  int rows, keys;  ///< Of a tile of scores. Each wave has whole rows.
  int waves;
  int key_width, value_width;
  Zeroed zeroed;
  bool is_partial;  ///< Whether other blocks take other keys, so that the sums are left undivided.
  int run;          ///< The columns that `finish` takes at once.
  int shared_bytes;
};

/// The online softmax of `kDown` tiles of rows. The keys come a tile at a time, and each row keeps the greatest score
/// so far, the sum of its weights, and the sum of its weighted values, all relative to that score. When a tile brings a
/// greater one, the sums are scaled down to match. Scores of 1 and then 3 give
///
///     greatest 1    weights 1            values v0
///     greatest 3    weights 1/e² + 1     values v0/e² + v1
///
/// and the last quotient is the result.
template <class Unit, int kDown, int kWide, Zeroed kZeroed>
struct OnlineSoftmax {
  using Sums = typename Unit::Sums;
  /// Weights are 2¹⁵ times too large, which cancels. As f16, thousands of slight ones would else be subnormal, and
  /// gfx90a takes those for 0.
  static constexpr f32 kLift = kSame<typename Unit::Element, f16> ? 15 : 0;

  Sums mixed[kDown][kWide] = {};
  f32 greatest[kDown][Unit::kOwnRows];
  f32 total[kDown][Unit::kOwnRows] = {};  ///< Of this lane's columns.

  /// From the least finite number, keys that are all hidden get weights of 0 and not NaN.
  REGRAFT_SCALAR OnlineSoftmax() {
    UNROLL
    for (int at = 0; at < kDown * Unit::kOwnRows; ++at)
      greatest[at / Unit::kOwnRows][at % Unit::kOwnRows] = -3.40282347e38F;
  }

  /// Turns the scores of one of this lane's rows into weights. `rate` is their scale, for powers of two.
  template <int kAlong>
  REGRAFT_SCALAR void weigh(Sums (&scores)[kAlong], int i, int own, f32 rate) {
    f32 peak = greatest[i][own];
    each_in_row<kAlong>(own, [&](int j, int at) INLINE { peak = greater(peak, scores[j][at]); });
    peak = over_row<greater>(peak);
    const f32 decay = quick_exp2((greatest[i][own] - peak) * rate);
    greatest[i][own] = peak;
    total[i][own] *= decay;
    each_in_row<kWide>(own, [&](int j, int at) INLINE { mixed[i][j][at] *= usable(decay); });
    each_in_row<kAlong>(own, [&](int j, int at) INLINE {
      const f32 weight = quick_exp2(REGRAFT_MATH(fmaf)(scores[j][at] - peak, rate, kLift));
      total[i][own] += weight;
      scores[j][at] = usable(weight);
    });
  }

  REGRAFT_SCALAR f32 weights(int i, int own) const { return over_row<add<f32>>(total[i][own]); }

  REGRAFT_SCALAR void divide(int i, int own) {
    const f32 sum = weights(i, own);
    const bool is_zero = kZeroed == Zeroed::nan ? !(sum > 0) : kZeroed == Zeroed::hidden && sum == 0;
    const f32 factor = is_zero ? 0.0F : 1.0F / sum;
    each_in_row<kWide>(own, [&](int j, int at) INLINE { mixed[i][j][at] *= factor; });
  }

  /// It passes over NaN, which then shows in the weights.
  static REGRAFT_SCALAR f32 greater(f32 x, f32 y) { return REGRAFT_MATH(fmaxf)(x, y); }
  static REGRAFT_SCALAR f32 usable(f32 weight) { return kZeroed == Zeroed::nan ? greater(weight, 0.0F) : weight; }

  template <int kTiles, class Visit>
  static REGRAFT_SCALAR void each_in_row(int own, const Visit& visit) {
    UNROLL
    for (int at = 0; at < kTiles * Unit::kHeld; ++at) {
      if (Unit::row(at % Unit::kHeld) / 8 == own) visit(at / Unit::kHeld, at % Unit::kHeld);
    }
  }

  /// Combines a value over the lanes that share its row.
  template <auto kCombine>
  static REGRAFT_SCALAR f32 over_row(f32 value) {
    UNROLL
    for (int mask = Unit::kNearestInRow; mask <= Unit::kFarthestInRow; mask *= 2) {
      value = kCombine(value, exchange(value, mask));
    }
    return value;
  }
};

/// Which keys the rows of a block see.
template <AttentionShape kShape>
struct Horizon {
  u32 length;         ///< How many keys there are.
  u32 period, reach;  ///< Row `r` sees the first `r % period + reach` of them.
  u32 whole_tiles;    ///< Those that all its rows see all of, and that need no mask.
  u32 tiles;          ///< Those that any row sees.

  REGRAFT_SCALAR u32 seen_by(u32 row) const { return min<u32>(row % period + reach, length); }

  REGRAFT_SCALAR Horizon(u32 first_row, u32 all, u32 rows, u32 first_keys)
      : length(all), period(rows), reach(first_keys) {
    const bool wraps = period % kShape.rows != 0 && first_row % period + kShape.rows > period;
    whole_tiles = seen_by(wraps ? 0 : first_row) / kShape.keys;
    tiles = (seen_by(wraps ? period - 1 : first_row + kShape.rows - 1) + kShape.keys - 1) / kShape.keys;
  }
};

/// Adds to each tile of sums the product of `left(i, step)` and a tile of the right operand.
template <class Unit, class Right, int kSteps, int kUnrolled, int kDown, int kAlong, class Left>
REGRAFT_SCALAR void accumulate(typename Unit::Sums (&sums)[kDown][kAlong], const Left& left,
                               typename Right::Place right) {
  UNROLL_BY(kUnrolled)
  for (int step = 0; step < kSteps; ++step) {
    typename Unit::Left lefts[kDown];
    UNROLL
    for (int i = 0; i < kDown; ++i) lefts[i] = left(i, step);
    UNROLL
    for (int j = 0; j < kAlong; ++j) {
      const auto fragment = Right::template fragment<false>(right, j * 16, step);
      UNROLL
      for (int i = 0; i < kDown; ++i) Unit::multiply(sums[i][j], lefts[i], fragment);
    }
  }
}

/// Calls `visit(i, j, at)` for every `kStride`-th sum of so many tiles.
template <int kDown, int kAlong, int kHeld, int kStride, class Visit>
REGRAFT_SCALAR void each_sum(const Visit& visit) {
  UNROLL
  for (int at = 0; at < kDown * kAlong * kHeld; at += kStride)
    visit(at / kHeld / kAlong, at / kHeld % kAlong, at % kHeld);
}

/// A tile's values are loaded while its keys are multiplied, and the next tile's keys while the values are.
///
/// `queries(line, chunk)`, `keys(tile, line, chunk)` and `values(tile, line, chunk)` read as `Transfer` asks.
/// `score(tile, row, pair, products)` makes two adjacent scores, short of the positive factor `scale`.
/// `note(row, greatest, weights)` is told the state of each row of a partial result.
template <class Unit, AttentionShape kShape, class Queries, class Keys, class Values, class Score, class Note,
          class Finish>
REGRAFT_SCALAR void attend(u32 block_row, u32 all_rows, u32 first_tile, u32 most_tiles, u32 length, u32 period,
                           u32 reach, f32 scale, const Queries& queries, const Keys& keys, const Values& values,
                           const Score& score, const Note& note, const Finish& finish) {
  using T = typename Unit::Element;
  constexpr int kThreads = kShape.waves * Unit::kLanes, kKeys = kShape.keys, kHeld = Unit::kHeld, kOwn = Unit::kOwnRows;
  constexpr int kDown = kShape.rows / kShape.waves / 16, kAlong = kKeys / 16, kWide = kShape.value_width / 16;
  // Unrolled further, AMD's compiler reads fragments so early that they spill. Sums must be chained in unrolled code.
  constexpr int kScoreSteps = !Unit::kChains ? 1 : kCopiesDirectly ? 16 : 4, kMixSteps = Unit::kChains ? 16 : 1;
  using QueryTile = Operand<Unit, kShape.rows, kShape.key_width, true, kThreads>;
  using KeyTile = Operand<Unit, kKeys, kShape.key_width, true, kThreads>;
  using ValueTile = Operand<Unit, kShape.value_width, kKeys, false, kThreads>;
  constexpr u32 kOperandBytes = QueryTile::kBytes + KeyTile::kBytes + ValueTile::kBytes;
  static_assert(kOperandBytes + (Unit::kChains ? 0 : kShape.rows * kKeys * sizeof(T)) <= kShape.shared_bytes);
  static_assert(kShape.rows * kShape.value_width * sizeof(f32) <= kShape.shared_bytes);

  Chunk* const area = shared_chunks<kShape.shared_bytes>();
  const i32 wave_row = remainder<kShape.waves>(quotient<Unit::kLanes>(thread_index())) * kDown * 16;
  const typename QueryTile::Place query_area{area};
  const typename KeyTile::Place key_area{area, QueryTile::kBytes};
  const typename ValueTile::Place value_area{area, QueryTile::kBytes + KeyTile::kBytes};
  const auto own_weights = Tile<T, kKeys>{area, kOperandBytes}.moved(wave_row, 0);
  const Horizon<kShape> horizon(block_row, length, period, reach);
  const u32 end_tile = min<u32>(horizon.tiles, first_tile + most_tiles);

  // The keys are put in the order that leaves their weights where the second product wants them.
  const auto keys_of = [&](u32 tile) INLINE {
    return [&keys, tile](i32 line, i32 chunk) INLINE { return keys(tile, Unit::depth_of_column(line), chunk); };
  };
  const auto values_of = [&](u32 tile) INLINE {
    return [&values, tile](i32 line, i32 chunk) INLINE { return values(tile, line, chunk); };
  };
  const i32 first_row = wave_row + Unit::first_row();
  const i32 first_key = Unit::depth_of_column(Unit::first_column());
  const auto keys_past_first = [](int j, int at) INLINE { return Unit::depth_of_column(j * 16 + Unit::column(at)); };

  QueryTile query_transfer;
  KeyTile key_transfer;
  ValueTile value_transfer;
  // Queries that are computed here are few, so most lines of their tile have none.
  const auto own_queries = [&](i32 line, i32 chunk) INLINE {
    if constexpr (QueryTile::template kIsPlain<Queries>) {
      return queries(line, chunk);
    } else {
      return block_row + line < all_rows ? queries(line, chunk) : decltype(queries(line, chunk)){};
    }
  };
  if (!kShape.is_partial || first_tile < end_tile) {
    key_transfer.begin(keys_of(first_tile), key_area);
    query_transfer.begin(own_queries, query_area);
    group_copies();
    query_transfer.end(own_queries, query_area);
  }

  OnlineSoftmax<Unit, kDown, kWide, kShape.zeroed> softmax;
  UNROLL_BY(1)
  for (u32 tile = first_tile; tile < end_tile; ++tile) {
    key_transfer.end(keys_of(tile), key_area);
    await_copies<0>();
    barrier();
    value_transfer.begin(values_of(tile), value_area);
    group_copies();
    typename Unit::Sums scores[kDown][kAlong] = {};
    const auto query = [&](int i, int step) INLINE {
      return QueryTile::template fragment<true>(query_area.moved(wave_row, 0), i * 16, step);
    };
    accumulate<Unit, KeyTile, kShape.key_width / Unit::kDepth, kScoreSteps>(scores, query, key_area);

    value_transfer.end(values_of(tile), value_area);
    await_copies<0>();
    barrier();
    if (tile + 1 < end_tile) key_transfer.begin(keys_of(tile + 1), key_area);
    group_copies();

    each_sum<kDown, kAlong, kHeld, 2>([&](int i, int j, int at) INLINE {
      const Pack<f32, 2> pair =
          score(tile, first_row + i * 16 + Unit::row(at), first_key / 2 + keys_past_first(j, at) / 2,
                Pack<f32, 2>{scores[i][j][at], scores[i][j][at + 1]});
      scores[i][j][at] = pair[0];
      scores[i][j][at + 1] = pair[1];
    });
    if (tile >= horizon.whole_tiles) {
      each_sum<kDown, kAlong, kHeld, 1>([&](int i, int j, int at) INLINE {
        const i32 seen = horizon.seen_by(block_row + first_row + i * 16 + Unit::row(at)) - tile * kKeys;
        if (keys_past_first(j, at) >= seen - first_key) scores[i][j][at] = -infinity<f32>();
      });
    }
    each_sum<kDown, 1, kOwn, 1>([&](int i, int, int own)
                                    INLINE { softmax.weigh(scores[i], i, own, scale * 1.44269504F); });

    if constexpr (!Unit::kChains) {
      each_sum<kDown, kAlong, 1, 1>([&](int i, int j, int)
                                        INLINE { write_sums<Unit>(own_weights.moved(i * 16, j * 16), scores[i][j]); });
      barrier();
    }
    const auto weights = [&](int i, int step) INLINE {
      if constexpr (Unit::kChains) {
        return Unit::chain(&scores[i][step * Unit::kDepth / 16]);
      } else {
        return Unit::left(own_weights.moved(i * 16, step * Unit::kDepth));
      }
    };
    accumulate<Unit, ValueTile, kKeys / Unit::kDepth, kMixSteps>(softmax.mixed, weights, value_area);
  }

  each_sum<kDown, 1, kOwn, 1>([&](int i, int, int own) INLINE {
    if constexpr (kShape.is_partial) {
      const f32 weights = softmax.weights(i, own);
      if (first_key == 0) note(first_row + i * 16 + own * 8, softmax.greatest[i][own] * scale, weights);
    } else {
      softmax.divide(i, own);
    }
  });
  await_copies<0>();
  barrier();
  const Tile<f32, kShape.value_width> results{area};
  each_sum<kDown, kWide, 1, 1>([&](int i, int j, int) INLINE {
    write_sums<Unit>(results.moved(wave_row, 0).moved(i * 16, j * 16), softmax.mixed[i][j]);
  });
  barrier();
  deliver<kShape.rows, kShape.run, 1, kThreads>(results, finish);
}

}  // namespace regraft::scalar
