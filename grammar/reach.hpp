// What the engine needs to know in order to try a rule only where it can match.
//
// Both answers come from reading the rule's steps, with no graph at hand. Its reach says how far from the root it
// looks, and so which operators must be tried again after a change. Its keys are cheap questions whose answers every
// match has. The steps are followed once for each alternative, noting where each slot's value lies relative to the
// root, and each check of a kind, a type, a rank or an integer at a known place becomes a probe. So
//
//     {Relu | Abs}(Cast(x, to: f16)) where x.rank == 4
//
// has a depth of 1, and two keys: "the root is a Relu, its input 0 is a Cast, that one's `to` is f16, and its input 0
// has rank 4", and the same for Abs. A check that is not understood is left out, which only makes a key less selective.
#pragma once

#include <vector>

#include "grammar/plan.hpp"

namespace regraft::grammar {

Reach reach_of(const plan::Rule& rule, const plan::Program& program);

/// The rule's keys, one after another. Their number and length are bounded, so a key may ask for less than the rule.
std::vector<Probe> keys_of(const plan::Rule& rule, const plan::Program& program);

/// The host's functions that the rule may call.
std::vector<int> externals_of(const plan::Rule& rule, const plan::Program& program);

}  // namespace regraft::grammar
