// Every path is the best one with some excursions that don't overlap. Their costs add, and so, as
// the CRC is linear, do their effects on it. No reading need be spelt out to see if its FCS holds.
#include "dsp/hfdl/rivals.h"

#include <algorithm>
#include <queue>
#include <random>

namespace aeromodem::hfdl {
namespace {

constexpr int kMostReadings = 4096;  // one in 65,536 is a rival by chance, and costs a good frame
constexpr float kRivalWithin = 7;    // a thousand times less likely
constexpr float kLargestCost = 11;
constexpr long kMostSteps = 500'000;  // bounds the work on a part that is mostly erased
constexpr unsigned kReflectedPolynomial = 0x8408;

// What changing some bits does: the low 16 bits to the CRC's register, and the rest to a hash.
using Effect = std::uint64_t;
constexpr Effect kRegister = 0xFFFF;

// For the bit that is this far from the end of a part.
Effect effect_of(int distance) {
    static const auto table = [] {
        std::vector<Effect> effects(8 * 256);
        std::mt19937_64 keys;
        unsigned crc = 1;
        for (Effect& effect : effects) {
            crc = crc >> 1 ^ (crc & 1 ? kReflectedPolynomial : 0);
            effect = keys() << 16 | crc;
        }
        return effects;
    }();
    return table[distance];
}

struct Excursion {
    float cost;
    Effect effect;
    int first_step, last_step;
};

class Excursions {
public:
    Excursions(const Trellis& trellis, const Octets& best, Part part, float limit)
        : trellis_(trellis), best_(best), part_(part), limit_(limit) {
        for (int step = last_step_near(trellis, best, part);
             step > 8 * part.begin + Trellis::kMemory; --step) {
            const auto [from, margin] = trellis.survivor(step, state_at(best, step));
            if (margin < limit) follow({margin, 0, step - 1, step}, from ^ Trellis::kStates / 2);
        }
        std::ranges::stable_sort(found, {}, &Excursion::cost);
    }

    std::vector<Excursion> found;  // the likeliest first

private:
    // Goes back from `state` until it meets the best path, and branches wherever it can afford to.
    void follow(Excursion path, int state) {
        for (int& step = path.first_step; step >= Trellis::kMemory && ++steps_ < kMostSteps;) {
            const int difference = state ^ state_at(best_, step);
            if (difference == 0) {
                if (path.effect != 0) found.push_back(path);
                return;
            }
            const auto [from, margin] = trellis_.survivor(step--, state);
            if (difference & 1 && step >= 8 * part_.begin && step < 8 * part_.end) {
                path.effect ^= effect_of(8 * part_.end - 1 - step);
            }
            if (path.cost + margin < limit_) {
                follow({path.cost + margin, path.effect, step, path.last_step},
                       from ^ Trellis::kStates / 2);
            }
            state = from;
        }
    }

    const Trellis& trellis_;
    const Octets& best_;
    const Part part_;
    const float limit_;
    long steps_ = 0;
};

// A set of excursions: those of `parent`, and one that comes later in the list.
struct Departure {
    float cost;
    Effect effect;
    int parent, excursion;

    bool operator>(const Departure& other) const { return cost > other.cost; }
};

Effect effect_between(const Octets& one, const Octets& other, Part part) {
    Effect effect = 0;
    for (int bit = 8 * part.begin; bit < 8 * part.end; ++bit) {
        if ((one[bit / 8] ^ other[bit / 8]) >> bit % 8 & 1)
            effect ^= effect_of(8 * part.end - 1 - bit);
    }
    return effect;
}

}  // namespace

bool has_rival(const Trellis& trellis, const Octets& best, Part part, const Octets& reading,
               float cost) {
    const float limit = std::min(cost + kRivalWithin, kLargestCost);
    const std::vector<Excursion> excursions = Excursions(trellis, best, part, limit).found;
    const Effect accepted = effect_between(best, reading, part);

    std::vector<Departure> seen{{0, 0, -1, -1}};
    std::priority_queue<Departure, std::vector<Departure>, std::greater<>> queue;
    const auto overlaps = [&](int set, const Excursion& added) {
        for (; set > 0; set = seen[set].parent) {
            const Excursion& old = excursions[seen[set].excursion];
            if (old.first_step < added.last_step && added.first_step < old.last_step) return true;
        }
        return false;
    };
    const auto extend = [&](int set, int next) {
        for (; next < std::ssize(excursions); ++next) {
            const Excursion& added = excursions[next];
            if (seen[set].cost + added.cost >= limit) return;
            if (overlaps(set, added)) continue;
            return queue.push(
                {seen[set].cost + added.cost, seen[set].effect ^ added.effect, set, next});
        }
    };
    for (extend(0, 0); !queue.empty() && std::ssize(seen) < kMostReadings;) {
        const Departure next = seen.emplace_back(queue.top());
        queue.pop();
        if (next.effect != accepted && ((next.effect ^ accepted) & kRegister) == 0) return true;
        extend(next.parent, next.excursion + 1);
        extend(seen.size() - 1, next.excursion + 1);
    }
    return false;
}

}  // namespace aeromodem::hfdl
