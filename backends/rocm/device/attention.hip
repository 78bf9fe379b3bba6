// A softmax and the product that follows it, for some rows of scores, by one block. The scores are never stored.

namespace regraft::scalar {

struct AttentionShape {
  int rows, keys;            ///< Of a tile of scores. Each wave has whole rows.
  int waves;
  int key_width, value_width;
  int length;                ///< How many keys there are.
  int period, reach;         ///< Row `r` sees the first `r % period + reach` of them.
  int tiles;                 ///< The most tiles of keys that one block takes.
  bool zeroes_nan;           ///< Whether weights that would be NaN are 0.
  bool is_partial;           ///< Whether other blocks take other keys, so that the sums are left undivided.
  int run;                   ///< The columns that `finish` takes at once.
  int shared_bytes;
};

/// Combines a value over the lanes that share its row.
template <class Unit, class Combine>
REGRAFT_SCALAR f32 over_row(f32 value, const Combine& combine) {
  UNROLL for (int mask = Unit::kNearestInRow; mask <= Unit::kFarthestInRow; mask *= 2) {
    value = combine(value, exchange(value, mask));
  }
  return value;
}

/// The online softmax: the keys come a tile at a time, and each row keeps the greatest score so far, the sum of its
/// weights, and the sum of its weighted values, all relative to that score. When a tile brings a greater one, the sums
/// are scaled down to match. Scores of 1 and then 3 give
///
///     greatest 1    weights 1            values v0
///     greatest 3    weights 1/e² + 1     values v0/e² + v1
///
/// and the last quotient is the result. The greatest starts at the least finite number, so that a tile of keys that
/// are all hidden has weights of 0 and not NaN.
///
/// `queries(line, chunk)`, `keys(tile, line, chunk)` and `values(tile, line, chunk)` read as `Transfer` asks.
/// `score(tile, row, pair, products)` makes two adjacent scores, short of the positive factor `scale`.
/// `note(row, greatest, weights)` is told the state of each row of a partial result.
template <class Unit, AttentionShape kShape, class Queries, class Keys, class Values, class Score, class Note, class Finish>
REGRAFT_SCALAR void attend(u32 block_row, u32 first_tile, f32 scale, const Queries& queries, const Keys& keys,
                           const Values& values, const Score& score, const Note& note, const Finish& finish) {
  using T = typename Unit::Element;
  using Sums = typename Unit::Sums;
  constexpr int kThreads = kShape.waves * Unit::kLanes;
  constexpr int kDown = kShape.rows / kShape.waves / 16, kAlong = kShape.keys / 16, kWide = kShape.value_width / 16;
  constexpr u32 kKeys = kShape.keys, kLength = kShape.length, kPeriod = kShape.period;
  using QueryTile = Operand<Unit, kShape.rows, kShape.key_width, true, kThreads>;
  using KeyTile = Operand<Unit, kKeys, kShape.key_width, true, kThreads>;
  using ValueTile = Operand<Unit, kShape.value_width, kKeys, false, kThreads>;
  // Unrolled further, AMD's compiler reads fragments so early that they spill. Sums must be chained in unrolled code.
  constexpr int kScoreSteps = !Unit::kChains ? 1 : kCopiesDirectly ? 16 : 4;
  constexpr int kMixSteps = Unit::kChains ? 16 : 1;
  using Weights = Tile<T, kKeys>;
  using Results = Tile<f32, kShape.value_width>;
  constexpr u32 kOperandBytes = QueryTile::kBytes + KeyTile::kBytes + ValueTile::kBytes;
  static_assert(kOperandBytes + (Unit::kChains ? 0 : kShape.rows * kKeys * sizeof(T)) <= kShape.shared_bytes);
  static_assert(kShape.rows * kShape.value_width * sizeof(f32) <= kShape.shared_bytes);

  Chunk* const area = shared_chunks<kShape.shared_bytes>();
  const i32 wave_row = remainder<kShape.waves>(quotient<Unit::kLanes>(thread_index())) * kDown * 16;
  const typename QueryTile::Place query_area{area};
  const typename KeyTile::Place key_area{area, QueryTile::kBytes};
  const typename ValueTile::Place value_area{area, QueryTile::kBytes + KeyTile::kBytes};
  const auto own_queries = query_area.moved(wave_row, 0);
  const auto own_weights = Weights{area, kOperandBytes}.moved(wave_row, 0);

  // Tiles that no row sees are left out, and only those that some row sees in part need a mask.
  const auto seen_at = [](u32 position) INLINE { return min<u32>(position + kShape.reach, kLength); };
  const u32 position = block_row % kPeriod;
  const bool wraps = kPeriod % kShape.rows != 0 && position + kShape.rows > kPeriod;
  const u32 whole_tiles = seen_at(wraps ? 0 : position) / kKeys;
  const u32 end_tile = min<u32>((seen_at(min<u32>(position + kShape.rows, kPeriod) - 1) + kKeys - 1) / kKeys,
                                first_tile + kShape.tiles);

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
  const auto greater = [](f32 x, f32 y) INLINE { return REGRAFT_MATH(fmaxf)(x, y); };
  const auto usable = [&](f32 weight) INLINE { return kShape.zeroes_nan ? greater(weight, 0.0F) : weight; };
  // Weights are up to 2¹⁵ times too large, which cancels. As f16, thousands of slight ones would else be subnormal, and
  // gfx90a takes those for 0.
  constexpr f32 kLift = kSame<T, f16> ? 15 : 0;
  const f32 rate = scale * 1.44269504F;

  QueryTile query_transfer;
  KeyTile key_transfer;
  ValueTile value_transfer;
  query_transfer.begin(queries, query_area);
  key_transfer.begin(keys_of(first_tile), key_area);
  group_copies();
  query_transfer.end(queries, query_area);

  Sums mixed[kDown][kWide] = {};
  f32 greatest[kDown][Unit::kOwnRows];
  f32 total[kDown][Unit::kOwnRows] = {};  // Of this lane's columns.
  UNROLL for (int i = 0; i < kDown; ++i) {
    UNROLL for (f32& each : greatest[i]) each = -3.40282347e38F;
  }

  UNROLL_BY(1) for (u32 tile = first_tile; tile < end_tile; ++tile) {
    key_transfer.end(keys_of(tile), key_area);
    await_copies<0>();
    barrier();
    value_transfer.begin(values_of(tile), value_area);
    group_copies();

    Sums scores[kDown][kAlong] = {};
    UNROLL_BY(kScoreSteps) for (int step = 0; step < kShape.key_width / Unit::kDepth; ++step) {
      typename Unit::Left left[kDown];
      UNROLL for (int i = 0; i < kDown; ++i) left[i] = QueryTile::template fragment<true>(own_queries, i * 16, step);
      UNROLL for (int j = 0; j < kAlong; ++j) {
        const auto right = KeyTile::template fragment<false>(key_area, j * 16, step);
        UNROLL for (int i = 0; i < kDown; ++i) Unit::multiply(scores[i][j], left[i], right);
      }
    }

    value_transfer.end(values_of(tile), value_area);
    await_copies<0>();
    barrier();
    if (tile + 1 < end_tile) key_transfer.begin(keys_of(tile + 1), key_area);
    group_copies();

    const auto each_score = [&](int stride, const auto& visit) INLINE {
      UNROLL for (int i = 0; i < kDown; ++i) {
        UNROLL for (int j = 0; j < kAlong; ++j) {
          UNROLL for (int at = 0; at < Unit::kHeld; at += stride) visit(i, j, at);
        }
      }
    };
    each_score(2, [&](int i, int j, int at) INLINE {
      const Pack<f32, 2> pair = score(tile, first_row + i * 16 + Unit::row(at), first_key / 2 + keys_past_first(j, at) / 2,
                                      Pack<f32, 2>{scores[i][j][at], scores[i][j][at + 1]});
      scores[i][j][at] = pair[0];
      scores[i][j][at + 1] = pair[1];
    });
    if (tile >= whole_tiles) {
      each_score(1, [&](int i, int j, int at) INLINE {
        const i32 seen = seen_at((block_row + first_row + i * 16 + Unit::row(at)) % kPeriod) - tile * kKeys;
        if (keys_past_first(j, at) >= seen - first_key) scores[i][j][at] = -infinity<f32>();
      });
    }

    UNROLL for (int i = 0; i < kDown; ++i) {
      UNROLL for (int own = 0; own < Unit::kOwnRows; ++own) {
        const auto each_in_row = [&](int count, const auto& visit) INLINE {
          UNROLL for (int j = 0; j < count; ++j) {
            UNROLL for (int at = 0; at < Unit::kHeld; ++at) {
              if (Unit::row(at) / 8 == own) visit(j, at);
            }
          }
        };
        f32 peak = greatest[i][own];
        each_in_row(kAlong, [&](int j, int at) INLINE { peak = greater(peak, scores[i][j][at]); });
        peak = over_row<Unit>(peak, greater);
        const f32 decay = quick_exp2((greatest[i][own] - peak) * rate);
        greatest[i][own] = peak;
        total[i][own] *= decay;
        each_in_row(kWide, [&](int j, int at) INLINE { mixed[i][j][at] *= usable(decay); });
        each_in_row(kAlong, [&](int j, int at) INLINE {
          const f32 weight = quick_exp2(REGRAFT_MATH(fmaf)(scores[i][j][at] - peak, rate, kLift));
          total[i][own] += weight;
          scores[i][j][at] = usable(weight);
        });
      }
    }

    if constexpr (!Unit::kChains) {
      each_score(Unit::kHeld, [&](int i, int j, int) INLINE {
        write_sums<Unit>(own_weights.moved(i * 16, j * 16), scores[i][j]);
      });
      barrier();
    }
    UNROLL_BY(kMixSteps) for (int step = 0; step < kKeys / Unit::kDepth; ++step) {
      typename Unit::Left left[kDown];
      UNROLL for (int i = 0; i < kDown; ++i) {
        if constexpr (Unit::kChains) {
          left[i] = Unit::chain(&scores[i][step * Unit::kDepth / 16]);
        } else {
          left[i] = Unit::left(own_weights.moved(i * 16, step * Unit::kDepth));
        }
      }
      UNROLL for (int j = 0; j < kWide; ++j) {
        const auto right = ValueTile::template fragment<false>(value_area, j * 16, step);
        UNROLL for (int i = 0; i < kDown; ++i) Unit::multiply(mixed[i][j], left[i], right);
      }
    }
  }

  await_copies<0>();
  barrier();
  UNROLL for (int i = 0; i < kDown; ++i) {
    f32 factor[Unit::kOwnRows];
    UNROLL for (int own = 0; own < Unit::kOwnRows; ++own) {
      const f32 sum = over_row<Unit>(total[i][own], [](f32 x, f32 y) INLINE { return x + y; });
      factor[own] = kShape.is_partial ? 1.0F : kShape.zeroes_nan && !(sum > 0) ? 0.0F : 1.0F / sum;
      if (first_key == 0) note(first_row + i * 16 + own * 8, greatest[i][own] * scale, sum);
    }
    UNROLL for (int j = 0; j < kWide; ++j) {
      UNROLL for (int at = 0; at < Unit::kHeld; ++at) mixed[i][j][at] *= factor[Unit::row(at) / 8];
      write_sums<Unit>(Results{area}.moved(wave_row, 0).moved(i * 16, j * 16), mixed[i][j]);
    }
  }
  barrier();
  deliver<kShape.rows, kShape.run, 1, kThreads>(Results{area}, finish);
}

}  // namespace regraft::scalar
