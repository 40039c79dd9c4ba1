#include "suite/check/memory_test.hpp"

#include <algorithm>
#include <array>

#include "base/numbers.hpp"
#include "base/text.hpp"

namespace assay::suite {
namespace {

using Type = Pattern::Type;
using Word = std::uint64_t;

constexpr Word all_bits = ~Word{0};
constexpr Word alternate_bits = 0x5555555555555555ULL;

struct Pass {
  Type type;
  Word flipped;
  bool is_descending;
};

// The first three, and the three from the zeros on, are moving inversions.
constexpr std::array<Pass, 12> cycle = {{{Type::random, 0, false},
                                         {Type::random, all_bits, false},
                                         {Type::random, 0, true},
                                         {Type::own_address, 0, false},
                                         {Type::own_address, all_bits, true},
                                         {Type::walking_bit, 0, false},
                                         {Type::walking_bit, all_bits, true},
                                         {Type::constant, 0, false},
                                         {Type::constant, all_bits, false},
                                         {Type::constant, 0, true},
                                         {Type::constant, alternate_bits, false},
                                         {Type::constant, ~alternate_bits, true}}};

// Each cycle has fresh random words, and moves the walking bit on by one place.
Pattern pattern_of(std::size_t pass, Word seed) {
  const Pass& step = cycle.at(pass % cycle.size());
  const Word round = pass / cycle.size();
  return {step.type, step.type == Type::random ? gpu::random_bits(seed, round) : seed + round, step.flipped};
}

std::string name_of(const Pattern& pattern) {
  if (pattern.type == Type::constant) return formatted("{:#04x}", pattern.flipped & 0xffU);
  if (pattern.type == Type::walking_bit) return pattern.flipped == 0 ? "walking ones" : "walking zeros";
  return pattern.type == Type::own_address ? "own address" : "random words";
}

}  // namespace

MemoryTest::MemoryTest(gpu::Memory& memory, std::size_t bytes, std::uint64_t seed)
    : words_(bytes / sizeof(Word) / 2 * 2), seed_(seed) {
  constexpr int most_tries = 5;
  for (int tries = 1; !memory_; ++tries) {
    try {
      memory_ = gpu::allocate<Word>(memory, words_);
    } catch (const gpu::Error&) {
      if (tries == most_tries) throw;
      words_ = words_ / 20 * 18;
    }
  }
}

Stretch MemoryTest::next(std::size_t most_bytes) {
  // The stretches of a pass are of one length, so that the load stays even.
  const std::size_t pairs = words_ / 2;
  const std::size_t stretches =
      gpu::divide_up(pairs, std::max<std::size_t>(most_bytes / sizeof(Word) / 2, 1));
  const std::size_t words = std::min(2 * gpu::divide_up(pairs, stretches), words_ - done_);
  const bool is_descending = cycle.at(pass_ % cycle.size()).is_descending;
  const Stretch stretch{memory_.get(),
                        is_descending ? words_ - done_ - words : done_,
                        words,
                        is_descending,
                        pass_ > 0,
                        pattern_of(pass_ - 1, seed_),
                        pattern_of(pass_, seed_)};
  done_ = (done_ + words) % words_;
  if (done_ == 0) ++pass_;
  return stretch;
}

void MemoryTest::count(const Stretch& stretch, const Damage& damage) {
  if (stretch.is_checked) words_checked_ += static_cast<double>(stretch.words);
  if (damage.words == 0 || has_found_wrong()) return;
  complaint_ =
      formatted("{} of memory read back wrong under the pattern {}, in bits {:#018x}; one is at byte {}",
                counted(damage.words, "word"), name_of(stretch.expected), damage.bits,
                with_commas(damage.last_word * sizeof(Word)));
}

bool MemoryTest::has_given_a_cycle() const { return pass_ > cycle.size(); }

Record MemoryTest::record(Record subject) const {
  Record record = std::move(subject);
  record.checked = words_checked_ > 0;
  record.metrics.push_back({"tested", static_cast<double>(words_ * sizeof(Word)) / 0x1p30, "GiB"});
  record.metrics.push_back({"passes", static_cast<std::int64_t>(words_checked_ / static_cast<double>(words_)),
                            "", std::nullopt, "", Metric::Role::statistic});
  if (has_found_wrong()) {
    record.status = Status::wrong;
    record.message = complaint_;
    record.warn("faulty_part", complaint_);
  }
  return record;
}

}  // namespace assay::suite
