// Splits the domain into boxes and draws from each. The boxes with the worst errors are split again, until
// they are small enough to try whole.
//
// An error is a sum of roundings. Those of a function's early steps change slowly with the input, so each
// round fixes a few more of them near their worst, and leaves the rest to chance.
#include <algorithm>
#include <cmath>
#include <tuple>

#include "accuracy/sweep/sweep.hpp"

namespace assay::accuracy {
namespace {

constexpr int halvings_a_round = 4;
constexpr int most_box_shift = 15;
constexpr int least_box_shift = 8;
// Near a tie or a zero every input can be in doubt, and following those would leave the search to MPFR.
constexpr std::uint32_t most_deferred_in_a_box = 8;

void halve(std::vector<Box>& boxes) {
  std::vector<Box> halves;
  halves.reserve(2 * boxes.size());
  for (const Box& box : boxes) {
    halves.push_back(box);
    if (box.size() == 1) continue;
    const auto side = box.x.size() >= box.y.size() ? &Box::x : &Box::y;
    const Bits middle = (box.*side).first + ((box.*side).last - (box.*side).first) / 2;
    (halves.back().*side).last = middle;
    (halves.emplace_back(box).*side).first = middle + 1;
  }
  boxes.swap(halves);
}

struct Shape {
  unsigned box_shift;  // 2^this are drawn from each box
  std::size_t boxes;
};

Shape shape_for(const Inputs& inputs) {
  const auto draws = static_cast<double>(inputs.count);
  double a_round = draws;
  for (int rounds = 2; inputs.domain.size() > a_round * std::exp2(halvings_a_round * (rounds - 2)); ++rounds)
    a_round = draws / rounds;
  const int shift = std::clamp(std::ilogb(a_round) / 2, least_box_shift, most_box_shift);
  return {static_cast<unsigned>(shift),
          std::max<std::size_t>(static_cast<std::size_t>(a_round) >> shift, 64)};
}

std::vector<Box> most_promising(const std::vector<Box>& boxes, const std::vector<BoxScore>& scores,
                                const Shape& shape) {
  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    const bool is_finished = boxes[i].size() <= std::exp2(shape.box_shift);
    if (!is_finished && scores[i].score > 0 && scores[i].deferred <= most_deferred_in_a_box)
      open.push_back(i);
  }
  const auto kept =
      open.begin() + static_cast<std::ptrdiff_t>(std::min(open.size(), shape.boxes >> halvings_a_round));
  std::nth_element(open.begin(), kept, open.end(), [&](std::size_t a, std::size_t b) {
    return std::tie(scores[a].score, a) > std::tie(scores[b].score, b);
  });
  std::sort(open.begin(), kept);
  std::vector<Box> promising;
  for (auto i = open.begin(); i != kept; ++i) promising.push_back(boxes[*i]);
  return promising;
}

void run_rounds(Sweeper& sweeper, const Inputs& inputs, bool was_searched) {
  const Shape shape = shape_for(inputs);
  std::vector<Box> boxes = {inputs.domain};
  for (std::size_t count = 2; count <= shape.boxes * 3 / 2; count *= 2) halve(boxes);

  Inputs round = inputs;
  round.way = Inputs::Way::boxes;
  round.box_shift = shape.box_shift;
  for (std::uint64_t number = 0; !boxes.empty(); ++number) {
    round.seed = gpu::random_bits(inputs.seed, number);
    round.boxes = boxes.data();
    round.count = boxes.size() << shape.box_shift;
    boxes = most_promising(boxes, sweeper.sweep_boxes(round, was_searched || number > 0), shape);
    for (int i = 0; i < halvings_a_round; ++i) halve(boxes);
  }
}

}  // namespace

void search(Sweeper& sweeper, const Inputs& inputs) { run_rounds(sweeper, inputs, false); }

void search_worst_binade(Sweeper& sweeper, Inputs inputs) {
  Finding worst;
  for (const auto& [kind, finding] : sweeper.findings().worst) {
    if (kind >= ranked::first_binade && kind < ranked::absolute && finding.score > worst.score)
      worst = finding;
  }
  const Bits within_binade = inputs.format.smallest_normal - 1;
  const Bits ordinal = inputs.format.ordinal_of(worst.input.x);
  Interval& x = inputs.domain.x;
  const Interval binade{std::max(x.first, ordinal & ~within_binade),
                        std::min(x.last, ordinal | within_binade)};
  if (worst.score == 0 || binade.count() == x.count()) return;
  x = binade;
  run_rounds(sweeper, inputs, true);
}

}  // namespace assay::accuracy
