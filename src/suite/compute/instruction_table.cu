// The latency and the rate of single instructions, by their names in NVIDIA's machine code. One warp with one
// chain of them gives the latency, and a full block with several chains a thread gives the rate. Both count
// the multiprocessor's own cycles. Every result reaches the chain's end, which must equal the host's.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include "assay/assay.hpp"
#include "suite/common/growth.hpp"
#include "suite/common/repeated.cuh"

namespace assay::suite {
namespace {

#if !ASSAY_HIP

using gpu::bit_cast;
using Word = std::uint32_t;

constexpr int steps_a_pass = 255;
constexpr int passes = 2;  // the first fetches the code and the data, and the second is timed
constexpr int steps = passes * steps_a_pass;
constexpr int block_size = 1024;
constexpr int distinct_chains = 11 * gpu::warp_size;

// An instruction takes `x`, and its result replaces that. It uses `y` as it needs.
template <class T>
struct Chain {
  T x;
  T y;
};

// Each instruction gives the `start` of a chain from random bits, and its `step` on the card and `on_host`.

template <class T>
T random_number(std::uint64_t bits) {
  return static_cast<T>(1 + gpu::random_fraction(bits, 0) / 2);
}

// These grow by less than a third, and so keep their exponent: see growth.hpp.
template <class T>
struct Growing {
  using Value = T;
  static Chain<T> start(std::uint64_t bits) {
    return {random_number<T>(bits), growth_rate<T>(steps) / random_number<T>(~bits)};
  }
};

template <class T>
struct Add : Growing<T> {
  static __device__ void step(Chain<T>& chain, int /*i*/) { chain.x += chain.y; }
  static void on_host(Chain<T>& chain, int /*i*/) { chain.x += chain.y; }
};

template <class T>
struct Multiply {
  using Value = T;
  static Chain<T> start(std::uint64_t bits) {
    const Chain<T> chain = Growing<T>::start(bits);
    return {chain.x, 1 + chain.y};
  }
  static __device__ void step(Chain<T>& chain, int /*i*/) { chain.x *= chain.y; }
  static void on_host(Chain<T>& chain, int /*i*/) { chain.x *= chain.y; }
};

template <class T>
struct MultiplyAdd : Growing<T> {
  static __device__ void step(Chain<T>& chain, int /*i*/) { chain.x = grown(chain.x, chain.y); }
  static void on_host(Chain<T>& chain, int /*i*/) { chain.x = grown(chain.x, chain.y); }
};

// Both halves of `x` are whole numbers from 1,024, and each step adds y * y to them, which rounds to 1.
struct HalfMultiplyAdd {
  using Value = Word;
  static Chain<Word> start(std::uint64_t bits) {
    return {0x64006400U | (static_cast<Word>(bits) & 0x01ff01ffU),
            0x3a003a00U | (static_cast<Word>(bits >> 32U) & 0x81ff81ffU)};
  }
  static __device__ void step(Chain<Word>& chain, int /*i*/) {
    asm volatile("fma.rn.f16x2 %0, %1, %1, %0;" : "+r"(chain.x) : "r"(chain.y));
  }
  static void on_host(Chain<Word>& chain, int /*i*/) { chain.x += 0x00010001U; }
};

struct OnWords {
  using Value = Word;
  static Chain<Word> start(std::uint64_t bits) {
    return {static_cast<Word>(bits), static_cast<Word>(bits >> 32U)};
  }
};

// The result depends on the two before it and on a constant of the step, so the compiler cannot join two
// steps.
template <class Operation>
struct OnLastTwo : OnWords {
  static constexpr __host__ __device__ Word constant(int i) { return (2 * i + 1) * 0x9e3779b1U; }
  static __device__ void step(Chain<Word>& chain, int i) {
    chain = {Operation::on_card(chain.x, constant(i), chain.y), chain.x};
  }
  static void on_host(Chain<Word>& chain, int i) {
    chain = {Operation::on_host(chain.x, constant(i), chain.y), chain.x};
  }
};

// NOLINTBEGIN(bugprone-macro-parentheses)
// clang-format off
#define ASSAY_OPERATION(Name, ptx, formula)                  \
  struct Name {                                              \
    static __device__ Word on_card(Word a, Word b, Word c) { \
      asm volatile(ptx : "+r"(a) : "r"(b), "r"(c));          \
      return a;                                              \
    }                                                        \
    static Word on_host(Word a, Word b, Word c) {            \
      return formula;                                        \
    }                                                        \
  }
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

Word dot_of_bytes(Word a, Word b) {
  Word sum = 0;
  for (; a != 0; a >>= 8U, b >>= 8U) sum += a % 256 * (b % 256);
  return sum;
}

ASSAY_OPERATION(AddThree, "add.u32 %0, %0, %1; add.u32 %0, %0, %2;", a + b + c);
ASSAY_OPERATION(MultiplyAddWords, "mad.lo.u32 %0, %0, %1, %2;", (a * b) + c);
ASSAY_OPERATION(Logic, "lop3.b32 %0, %0, %1, %2, 0x6a;", (a & b) ^ c);
ASSAY_OPERATION(DotOfBytes, "dp4a.u32.u32 %0, %0, %1, %2;", dot_of_bytes(a, b) + c);

#undef ASSAY_OPERATION

struct Rotate : OnWords {
  static __device__ void step(Chain<Word>& chain, int /*i*/) {
    asm volatile("shf.l.wrap.b32 %0, %0, %0, %1;" : "+r"(chain.x) : "r"(chain.y));
  }
  static void on_host(Chain<Word>& chain, int /*i*/) {
    chain.x = chain.x << (chain.y % 32) | chain.x >> (-chain.y % 32);
  }
};

// Each lane takes the value of the next.
struct Shuffle : OnWords {
  static __device__ void step(Chain<Word>& chain, int /*i*/) {
    chain.x = __shfl_sync(~0U, chain.x, static_cast<int>(threadIdx.x) + 1);
  }
};

// A function of the special-function unit. Applied to its own results it forgets, so `y` adds up their bits,
// while the next step is under way.
template <class Function>
struct Special {
  using Value = Word;
  static Chain<Word> start(std::uint64_t bits) {
    return {bit_cast<Word>(random_number<float>(bits) + 0.25F), 0};
  }
  static __device__ void step(Chain<Word>& chain, int /*i*/) {
    chain = {bit_cast<Word>(Function::on_card(bit_cast<float>(chain.x))), chain.y + chain.x};
  }
};

// The vendor bounds each one's error by 2^-22 of `scale`.
struct PowerOfTwo {
  static __device__ float on_card(float x) {
    asm volatile("ex2.approx.ftz.f32 %0, %1;" : "=f"(x) : "f"(-x));
    return x;
  }
  static __device__ double exact(double x) { return exp2(-x); }
  static __device__ double scale(double result) { return result; }
};

struct Logarithm {
  static __device__ float on_card(float x) {
    asm volatile("lg2.approx.ftz.f32 %0, %1;" : "=f"(x) : "f"(fabsf(x)));
    return x;
  }
  static __device__ double exact(double x) { return log2(fabs(x)); }
  static __device__ double scale(double result) { return fmax(1.0, fabs(result)); }
};

// Warps do not advance evenly, so each times itself.
struct Span {
  long long start;
  long long end;
};

template <class Instruction, int Chains, class T = typename Instruction::Value>
__global__ void __launch_bounds__(block_size)
    run_chains(const Chain<T>* starts, Chain<T>* ends, Span* spans) {
  const auto slot = [](int chain) { return (blockIdx.x * Chains + chain) * blockDim.x + threadIdx.x; };
  Chain<T> chains[Chains];
#pragma unroll
  for (int chain = 0; chain < Chains; ++chain) chains[chain] = starts[slot(chain) % distinct_chains];
  Span span{};
#pragma unroll 1
  for (int pass = 0; pass < passes; ++pass) {
    // A warp reads the clock before a plain barrier has stopped it, but it must wait for this one's answer.
    if (Chains > 1 && __syncthreads_or(static_cast<int>(spans == nullptr)) != 0) return;
    span.start = clock64();
#pragma unroll
    for (int i = 0; i < steps_a_pass * Chains; ++i) Instruction::step(chains[i % Chains], i / Chains);
    span.end = clock64();
  }
  if (gpu::is_first_lane()) spans[gpu::thread_index() / gpu::warp_size] = span;
#pragma unroll
  for (int chain = 0; chain < Chains; ++chain) ends[slot(chain)] = chains[chain];
}

// Each `ends_of` returns the right end of each distinct chain.

template <class Instruction, class T>
Buffer<Chain<T>> ends_of(Case& c, Instruction /*which*/, std::vector<Chain<T>> chains) {
  for (int i = 0; i < steps; ++i) {
    for (Chain<T>& chain : chains) Instruction::on_host(chain, i % steps_a_pass);
  }
  return c.input(chains);
}

Buffer<Chain<Word>> ends_of(Case& c, Shuffle /*which*/, const std::vector<Chain<Word>>& starts) {
  std::vector<Chain<Word>> ends = starts;
  for (std::size_t i = 0; i < ends.size(); ++i)
    ends[i].x = starts[i - i % gpu::warp_size + (i + steps) % gpu::warp_size].x;
  return c.input(ends);
}

// The host does not know the unit's last bits. So this takes the same steps, and holds each to double
// precision, within the vendor's bound around the rounded result.
template <class Function>
__global__ void audit(const Chain<Word>* starts, Chain<Word>* ends, unsigned* wrong) {
  Chain<Word> chain = starts[threadIdx.x];
#pragma unroll 1
  for (int i = 0; i < steps; ++i) {
    const double exact = Function::exact(bit_cast<float>(chain.x));
    Special<Function>::step(chain, i);
    const double got = bit_cast<float>(chain.x);
    const bool is_right = got == exact || fabs(got - exact) <= (0x1p-22 + 0x1p-24) * Function::scale(exact);
    if (!is_right) atomicAdd(wrong, 1U);
  }
  ends[threadIdx.x] = chain;
}

template <class Function>
Buffer<Chain<Word>> ends_of(Case& c, Special<Function> /*which*/, const std::vector<Chain<Word>>& starts) {
  const auto ends = c.scratch<Chain<Word>>(starts.size());
  const auto wrong = c.scratch<unsigned>(1);
  audit<Function><<<1, distinct_chains, 0, c.stream()>>>(c.input(starts).data(), ends.data(), wrong.data());
  gpu::check_launch();
  c.check([count = wrong.download().front()] {
    return count == 0 ? "" : std::to_string(count) + " results are outside the documented bound";
  });
  return ends;
}

// A block's time runs from its first warp's start to its last warp's end.
double median_cycles(const std::vector<Span>& spans, std::size_t blocks) {
  const std::size_t warps = spans.size() / blocks;
  std::vector<long long> cycles;
  for (std::size_t first = 0; first < spans.size(); first += warps) {
    Span whole = spans[first];
    for (std::size_t i = first; i < first + warps; ++i)
      whole = {std::min(whole.start, spans[i].start), std::max(whole.end, spans[i].end)};
    cycles.push_back(whole.end - whole.start);
  }
  std::sort(cycles.begin(), cycles.end());
  return static_cast<double>(cycles[blocks / 2]);
}

template <class Instruction>
void measure_instruction(Case& c) {
  using T = typename Instruction::Value;
  // With fewer chains, the compiler shares HFMA2 unevenly between Hopper's two pipes for it.
  constexpr int chains_a_thread = std::is_same_v<Instruction, HalfMultiplyAdd> ? 8 : 4;
  std::vector<Chain<T>> first(distinct_chains);
  for (std::size_t i = 0; i < first.size(); ++i) first[i] = Instruction::start(gpu::random_bits(c.seed(), i));
  const auto starts = c.input(first);
  const auto right_ends = ends_of(c, Instruction(), first);
  const auto checked_ends = [&](std::size_t chains) {
    const auto ends = c.output<T>(2 * chains);
    const auto expected = c.scratch<T>(ends.size());
    launch_plainly(c, repeat_pattern<T>, &right_ends.data()->x, 2 * right_ends.size(), expected.data(),
                   ends.size());
    c.expect(ends, expected);
    return reinterpret_cast<Chain<T>*>(ends.data());
  };
  const int blocks = c.device().multiprocessors;
  Chain<T>* const lone_ends = checked_ends(blocks * gpu::warp_size);
  Chain<T>* const full_ends = checked_ends(blocks * block_size * chains_a_thread);
  const auto lone_spans = c.scratch<Span>(blocks);
  const auto full_spans = c.scratch<Span>(blocks * block_size / gpu::warp_size);
  // With all the shared memory, a block has its multiprocessor to itself.
  const int shared_bytes = gpu::most_shared_bytes_a_block(c.device());
  const auto full = run_chains<Instruction, chains_a_thread>;
  gpu::allow_shared_bytes(reinterpret_cast<const void*>(full), shared_bytes);
  c.bytes(0);
  c.cache(Cache::hot);
  c.trials(5);
  c.drift(15, "two short kernels");
  c.measure([&] {
    run_chains<Instruction, 1>
        <<<blocks, gpu::warp_size, 0, c.stream()>>>(starts.data(), lone_ends, lone_spans.data());
    full<<<blocks, block_size, shared_bytes, c.stream()>>>(starts.data(), full_ends, full_spans.data());
  });
  c.metric("latency", median_cycles(lone_spans.download(), blocks) / steps_a_pass, "cycles", Better::lower);
  c.metric("per_clock",
           block_size * chains_a_thread * steps_a_pass / median_cycles(full_spans.download(), blocks), "/SM",
           Better::higher);
}

#define ASSAY_ROW(name, Instruction) {name, measure_instruction<Instruction>}

#else

void skip(Case& c) { c.skip("the table is of NVIDIA's instructions"); }

#define ASSAY_ROW(name, Instruction) {name, skip}

#endif

struct Row {
  const char* name;
  void (*measure)(Case&);
};

constexpr Row rows[] = {ASSAY_ROW("FADD", Add<float>),
                        ASSAY_ROW("FMUL", Multiply<float>),
                        ASSAY_ROW("FFMA", MultiplyAdd<float>),
                        ASSAY_ROW("DADD", Add<double>),
                        ASSAY_ROW("DMUL", Multiply<double>),
                        ASSAY_ROW("DFMA", MultiplyAdd<double>),
                        ASSAY_ROW("HFMA2", HalfMultiplyAdd),
                        ASSAY_ROW("IADD3", OnLastTwo<AddThree>),
                        ASSAY_ROW("IMAD", OnLastTwo<MultiplyAddWords>),
                        ASSAY_ROW("IDP", OnLastTwo<DotOfBytes>),
                        ASSAY_ROW("LOP3", OnLastTwo<Logic>),
                        ASSAY_ROW("SHF", Rotate),
                        ASSAY_ROW("SHFL", Shuffle),
                        ASSAY_ROW("MUFU.EX2", Special<PowerOfTwo>),
                        ASSAY_ROW("MUFU.LG2", Special<Logarithm>)};

#undef ASSAY_ROW

std::vector<Value> instruction_names() {
  std::vector<Value> names;
  for (const Row& row : rows) names.emplace_back(row.name);
  return names;
}

void instruction_table(Case& c) {
  for (const Row& row : rows) {
    if (c.get<std::string>("instruction") == row.name) row.measure(c);
  }
}

ASSAY_BENCH(instruction_table).name("InstructionTable").order(60).choices("instruction", instruction_names());

}  // namespace
}  // namespace assay::suite
