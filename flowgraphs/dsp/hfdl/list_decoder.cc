// Every path is the best one with some detours: steps at which, going backwards, it takes the worse
// of the two branches into a state. A path's cost is the sum of the margins given up there.
#include "dsp/hfdl/list_decoder.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "dsp/hfdl/rivals.h"

namespace aeromodem::hfdl {
namespace {

constexpr size_t kMostOffers = 16;
constexpr double kLeastProbability = 3e-3;

struct Detour {
    Octets octets;  // of the path that it leaves
    int step;
    int state;  // the worse predecessor, at `step`
};

void set_bit(Octets& octets, int index, int value) {
    octets[index / 8] = (octets[index / 8] & ~(1 << index % 8)) | value << index % 8;
}

class Search {
public:
    Search(const Trellis& trellis, int first_step) : trellis_(trellis), first_step_(first_step) {}

    // Completes a path backwards, and queues the detours from it. Gives the logarithm of the total
    // probability of all paths relative to this one, taking the detours as independent.
    double follow(Detour& path, float cost) {
        std::vector<std::pair<float, int>> margins;
        double log_total = 0;
        for (int step = path.step, state = path.state; step > first_step_; --step) {
            set_bit(path.octets, step - 1, state & 1);
            const Trellis::Survivor survivor = trellis_.survivor(step, state);
            if (step > first_step_ + Trellis::kMemory && cost + survivor.margin < largest_cost_) {
                margins.emplace_back(survivor.margin, step - 1);
                log_total += std::log1p(std::exp(-survivor.margin));
            }
            state = survivor.from;
        }
        std::sort(margins.begin(), margins.end());
        margins.resize(std::min(margins.size(), kMostOffers));
        for (const auto& [margin, step] : margins) {
            const int other = state_at(path.octets, step) ^ Trellis::kStates / 2;
            queue_.emplace(cost + margin, Detour{path.octets, step, other});
        }
        return log_total;
    }

    void limit_cost(double reduction) { largest_cost_ -= reduction; }

    // A reading and its cost.
    std::optional<std::pair<Octets, float>> next() {
        if (queue_.empty() || queue_.begin()->first > largest_cost_) return std::nullopt;
        auto node = queue_.extract(queue_.begin());
        follow(node.mapped(), node.key());
        return std::pair(std::move(node.mapped().octets), node.key());
    }

private:
    const Trellis& trellis_;
    const int first_step_;
    double largest_cost_ = -std::log(kLeastProbability);
    std::multimap<float, Detour> queue_;
};

}  // namespace

std::optional<Octets> next_likeliest(const Trellis& trellis, const Octets& best, Part part,
                                     const std::function<bool(const Octets&)>& accept) {
    const int last_step = last_step_near(trellis, best, part);
    Search search(trellis, 8 * part.begin);
    Detour start{best, last_step, state_at(best, last_step)};
    search.limit_cost(search.follow(start, 0));
    for (size_t offers = 0; offers < kMostOffers; ++offers) {
        const auto offer = search.next();
        if (!offer) break;
        const auto& [reading, cost] = *offer;
        if (!accept(reading)) continue;
        if (has_rival(trellis, best, part, reading, cost)) break;
        return reading;
    }
    return std::nullopt;
}

}  // namespace aeromodem::hfdl
