#include "accuracy/judge/gpu_subject.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

#include "accuracy/judge/interpolant.hpp"
#include "accuracy/judge/judging.hpp"
#include "gpu/allocation.hpp"

namespace assay::accuracy {
namespace {

// A batch of this size runs long enough to hide the cost of its launch.
constexpr std::size_t most_array_bytes = std::size_t{512} << 20U;
constexpr std::uint64_t most_stored_truths = 1U << 24U;
constexpr std::uint32_t block_inputs = 1U << 14U;
constexpr std::uint32_t block_inputs_of_a_call = 1U << 16U;
// In a box with fewer draws, too many of them would go to the reference anyway.
constexpr unsigned least_screened_shift = 12;

std::uint64_t power_of_two_below(double value) { return std::uint64_t{1} << std::ilogb(value); }

// Device memory that grows to what is asked of it.
class Array {
 public:
  explicit Array(gpu::Memory& memory) : memory_(memory) {}

  template <class T = std::byte>
  T* with_room_for(std::size_t count) {
    if (count * sizeof(T) > bytes_) {
      data_.reset();
      bytes_ = 0;
      data_ = gpu::allocate(memory_, count * sizeof(T));
      bytes_ = count * sizeof(T);
    }
    return reinterpret_cast<T*>(data_.get());
  }

 private:
  gpu::Memory& memory_;
  gpu::Owned<> data_;
  std::size_t bytes_ = 0;
};

class GpuSubject final : public Subject {
 public:
  GpuSubject(gpu::Device& device, const Reference& reference, Element type, GpuCall tested,
             GpuJudge call_and_judge)
      : device_(device),
        memory_(device.memory()),
        knows_sides_(reference.family() != nullptr),
        tested_(std::move(tested)),
        judge_of_floats_(type == Element::f64 ? nullptr : reference.judge_on(device, Element::f32)),
        judge_of_doubles_(reference.judge_on(device, Element::f64)),
        given_(reference.in_bulk() != nullptr ? *reference.in_bulk() : nullptr),
        call_and_judge_(std::move(call_and_judge)),
        findings_(gpu::allocate<DeviceFindings>(memory_, 1)) {
    // Kernels do not write a struct's padding, and it is downloaded with the rest.
    memory_.fill(findings_.get(), 0, sizeof(DeviceFindings));
    // An eighth of free memory for each of three arrays leaves room for the function's own allocations.
    array_bytes_ = std::min(most_array_bytes, memory_.free_bytes() / 8);
  }

  // About a tenth of a second for most functions. Each launch is then well within a display's watchdog.
  std::uint64_t piece_size() const override {
    constexpr double inputs_per_tflops = 1e8;
    return power_of_two_below(std::clamp(device_.info().peaks.f64 * inputs_per_tflops, 0x1p24, 0x1p31));
  }

  PieceFindings judge_piece(const Piece& piece) override {
    PieceFindings findings;
    findings.boxes.resize(piece.scores_boxes ? piece.count >> piece.inputs.box_shift : 0);
    auto* scores = piece.scores_boxes ? outputs_.with_room_for<BoxScore>(findings.boxes.size()) : nullptr;
    run(piece, scores);

    const DeviceFindings* on_device = findings_.get();
    unsigned counts[3] = {};
    memory_.download(&findings.tally, &on_device->tally, sizeof(Tally));
    memory_.download(counts, &on_device->all_deferred, sizeof counts);
    findings.deferred_count = counts[0];
    findings.deferred.resize(std::min(counts[1], DeviceFindings::most_listed));
    findings.failures.resize(std::min(counts[2], DeviceFindings::most_listed));
    download(findings.deferred, on_device->deferred);
    download(findings.failures, on_device->failures);
    download(findings.boxes, scores);
    return findings;
  }

  std::vector<Probe> probe(const Inputs& inputs) override {
    const Formats formats = inputs.formats();
    const Inputs drawn = on_device({inputs, 0, inputs.count});
    std::vector<Probe> probes;
    while (probes.size() < inputs.count) {
      const Run run =
          run_at(inputs, probes.size(), std::min(inputs.count - probes.size(), stored_batch_size()));
      const Batch batch = evaluate(drawn, probes.size(), run);
      // Kernels do not write the padding of an Estimate.
      memory_.fill(truths_.with_room_for<Estimate>(batch.count), 0, batch.count * sizeof(Estimate));
      const void* truths = stored_truths(formats, batch, false);
      device_.synchronize_stream();
      const auto results = downloaded<std::byte>(batch.results, batch.count * formats.results.bytes());
      const std::size_t first = probes.size();
      for (std::size_t i = 0; i < batch.count; ++i)
        probes.push_back({formats.results.load(results.data(), i), {}, {}});
      download_truths(kind_of_truths(formats), truths, batch.count, &probes[first]);
    }
    return probes;
  }

 private:
  using Kind = StoredTruths::Kind;

  template <class T>
  std::vector<T> downloaded(const void* source, std::size_t count) {
    std::vector<T> items(count);
    download(items, static_cast<const T*>(source));
    return items;
  }

  void download_truths(Kind kind, const void* truths, std::size_t count, Probe* probes) {
    if (kind == Kind::precise) {
      for (const Estimate& truth : downloaded<Estimate>(truths, count)) (probes++)->precise = truth;
    } else if (kind == Kind::rough) {
      for (const Rough& truth : downloaded<Rough>(truths, count)) (probes++)->rough = truth;
    } else {
      for (const double truth : downloaded<double>(truths, count)) (probes++)->rough = {truth, 0};
    }
  }

  template <class T>
  void download(std::vector<T>& items, const T* source) {
    if (!items.empty()) memory_.download(items.data(), source, items.size() * sizeof(T));
  }

  Inputs on_device(const Piece& piece) {
    Inputs inputs = piece.inputs;
    if (inputs.way != Inputs::Way::boxes) return inputs;
    const std::uint64_t first = piece.first >> inputs.box_shift;
    const std::uint64_t end = ((piece.first + piece.count - 1) >> inputs.box_shift) + 1;
    auto* boxes = boxes_.with_room_for<Box>(inputs.count >> inputs.box_shift);
    memory_.upload(boxes + first, inputs.boxes + first, (end - first) * sizeof(Box));
    inputs.boxes = boxes;
    return inputs;
  }

  std::uint64_t batch_size(std::size_t bytes_each) const {
    return std::min(piece_size(), power_of_two_below(std::max(1.0 * array_bytes_ / bytes_each, 0x1p20)));
  }

  std::uint64_t stored_batch_size() const {
    return std::min(most_stored_truths, batch_size(sizeof(Estimate)));
  }

  static Run run_at(const Inputs& inputs, std::uint64_t first, std::uint64_t most) {
    const Run run = inputs.comes_in_runs() ? inputs.run_from(first) : Run{0, most};
    return {run.first_bits, std::min(run.count, most)};
  }

  Batch evaluate(const Inputs& inputs, std::uint64_t first, Run run) {
    const std::size_t bytes = run.count * inputs.format.bytes();
    const auto count = static_cast<std::uint32_t>(run.count);
    const bool is_drawn = !inputs.comes_in_runs() || !tested_.makes_inputs;
    void* x = is_drawn ? x_.with_room_for(bytes) : nullptr;
    void* y = inputs.has_y() ? y_.with_room_for(bytes) : nullptr;
    if (is_drawn) gpu_kernels.draw(device_.stream(), inputs, first, x, y, count);
    void* results = results_.with_room_for(run.count * inputs.formats().results.bytes());
    Batch batch{x, y, results, run.first_bits, count};
    tested_.launch(device_.stream(), batch);
    if (inputs.comes_in_runs()) batch.x = nullptr;
    return batch;
  }

  Kind kind_of_truths(const Formats& formats) const {
    if (given_) return Kind::doubles;
    return formats.has_doubles() ? Kind::precise : Kind::rough;
  }

  // Has the reference write its values for a batch of floats or doubles into the batch's results.
  void write_truths(const Format& format, const Batch& batch) {
    Judging work{batch, 0, batch.count < 1U << 20U ? 256U : 2048U, format, format};
    work.findings = findings_.get();
    work.truths = batch.results;
    (format.width == 64 ? judge_of_doubles_ : judge_of_floats_)(device_.stream(), work);
  }

  const void* stored_truths(const Formats& formats, Batch batch, bool flushes) {
    const Kind kind = kind_of_truths(formats);
    const Format wide = format_of(kind == Kind::rough ? Element::f32 : Element::f64);
    if (flushes || given_ || formats.inputs.width != wide.width) {
      void* x = wide_x_.with_room_for(batch.count * wide.bytes());
      void* y = batch.y != nullptr ? wide_y_.with_room_for(batch.count * wide.bytes()) : nullptr;
      gpu_kernels.widen(device_.stream(), formats.inputs, batch, flushes, wide, x, y);
      batch.x = x;
      batch.y = y;
    }
    const std::size_t bytes_each = kind == Kind::precise ? sizeof(Estimate) : sizeof(Rough);
    batch.results = (flushes ? flushed_truths_ : truths_).with_room_for(batch.count * bytes_each);
    if (given_) {
      given_(batch);
    } else {
      write_truths(wide, batch);
    }
    return batch.results;
  }

  // Fits an interpolant to each box of the piece.
  const Interpolant* interpolants(const Piece& piece, const Inputs& inputs) {
    const Box* boxes = inputs.boxes + (piece.first >> inputs.box_shift);
    const auto count = static_cast<std::uint32_t>(piece.count >> inputs.box_shift);
    const std::uint32_t nodes = count * Interpolant::nodes;
    auto* x = wide_x_.with_room_for<Bits>(nodes);
    auto* truths = truths_.with_room_for<Estimate>(nodes);
    auto* fitted = interpolants_.with_room_for<Interpolant>(count);
    gpu_kernels.draw_nodes(device_.stream(), boxes, count, x);
    write_truths(inputs.format, {x, nullptr, truths, 0, nodes});
    gpu_kernels.interpolate(device_.stream(), boxes, count, truths, fitted);
    return fitted;
  }

  // The judge of a reference is the quickest, but takes only these.
  bool is_usual(const Piece& piece) const {
    const auto& [inputs, results] = piece.inputs.formats();
    return !given_ && inputs == results && piece.rule.rounding.is_usual() &&
           (inputs.width == 32 || (inputs.width == 64 && !piece.rule.flushes));
  }

  void judge_usual(Judging work, const Interpolant* fitted) {
    if (fitted != nullptr) {
      work.picks = {picked_places_.with_room_for<std::uint16_t>(work.batch.count),
                    picked_counts_.with_room_for<std::uint32_t>(work.batch.count / work.block_inputs)};
      gpu_kernels.screen(device_.stream(), work, fitted + work.first_index / work.block_inputs);
    }
    (work.format.width == 64 ? judge_of_doubles_ : judge_of_floats_)(device_.stream(), work);
  }

  void judge_stored(const Judging& work) {
    const Formats formats{work.format, work.result_format};
    const void* values = stored_truths(formats, work.batch, false);
    const void* if_flushed = work.rule.flushes ? stored_truths(formats, work.batch, true) : nullptr;
    gpu_kernels.judge_stored(device_.stream(), work, {kind_of_truths(formats), values, if_flushed});
  }

  static std::uint32_t inputs_of_a_block(const Piece& piece, bool in_one_kernel) {
    if (piece.scores_boxes) return 1U << piece.inputs.box_shift;
    if (piece.count < 1U << 20U) return 256;  // or a few blocks would do it all
    return in_one_kernel ? block_inputs_of_a_call : block_inputs;
  }

  void run(const Piece& piece, BoxScore* scores) {
    memory_.fill(findings_.get(), 0, offsetof(DeviceFindings, deferred));
    const Inputs inputs = on_device(piece);
    const bool usual = is_usual(piece);
    const bool in_one_kernel = usual && call_and_judge_ && inputs.comes_in_runs() && !piece.rule.flushes;
    const bool screens = usual && piece.may_interpolate && inputs.format.width == 64 && !inputs.has_y() &&
                         inputs.box_shift >= least_screened_shift;
    const Interpolant* fitted = screens ? interpolants(piece, inputs) : nullptr;
    const std::uint64_t most = usual ? batch_size(inputs.format.bytes()) : stored_batch_size();
    Judging work{{},
                 0,
                 inputs_of_a_block(piece, in_one_kernel),
                 inputs.format,
                 inputs.formats().results,
                 piece.rule,
                 knows_sides_,
                 inputs.fits_32_bits(),
                 piece.lists_failures,
                 findings_.get()};

    for (std::uint64_t done = 0; done < piece.count; done += work.batch.count) {
      const std::uint64_t left = piece.count - done;
      const Run run = run_at(inputs, piece.first + done, in_one_kernel ? left : std::min(left, most));
      work.first_index = static_cast<std::uint32_t>(done);
      work.box_scores = scores != nullptr ? scores + (done >> inputs.box_shift) : nullptr;
      if (in_one_kernel) {
        work.batch = {nullptr, nullptr, nullptr, run.first_bits, static_cast<std::uint32_t>(run.count)};
        call_and_judge_(device_.stream(), work);
        continue;
      }
      work.batch = evaluate(inputs, piece.first + done, run);
      if (usual) {
        judge_usual(work, fitted);
      } else {
        judge_stored(work);
      }
    }
    device_.synchronize_stream();
  }

  gpu::Device& device_;
  gpu::Memory& memory_;
  bool knows_sides_;
  GpuCall tested_;
  GpuJudge judge_of_floats_;
  GpuJudge judge_of_doubles_;
  HostCall given_;
  GpuJudge call_and_judge_;
  gpu::Owned<DeviceFindings> findings_;
  std::size_t array_bytes_ = 0;
  Array x_{memory_};
  Array y_{memory_};
  Array results_{memory_};
  Array boxes_{memory_};
  Array outputs_{memory_};
  Array wide_x_{memory_};
  Array wide_y_{memory_};
  Array truths_{memory_};
  Array flushed_truths_{memory_};
  Array interpolants_{memory_};
  Array picked_places_{memory_};
  Array picked_counts_{memory_};
};

}  // namespace

std::unique_ptr<Subject> make_gpu_subject(gpu::Device& device, const Reference& reference, Element type,
                                          GpuCall tested, GpuJudge call_and_judge) {
  return std::make_unique<GpuSubject>(device, reference, type, std::move(tested), std::move(call_and_judge));
}

}  // namespace assay::accuracy
