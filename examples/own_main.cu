// A program with its own main: a plain call returns a Record, here to pick a block size.
#include <assay/run.hpp>

#include <iostream>

constexpr unsigned size = 1 << 24;

__global__ void fill_kernel(int* values) { values[blockIdx.x * blockDim.x + threadIdx.x] = 7; }

void fill(assay::Case& c) {
  const auto block = c.get<unsigned>("block");
  auto values = c.output<int>(size);
  c.expect(values, 7);
  c.measure([&] { fill_kernel<<<size / block, block, 0, c.stream()>>>(values.data()); });
}

int main() {
  std::vector<assay::Record> records;
  for (const int block : {64, 256, 1024}) records.push_back(assay::run("fill", fill, {{"block", block}}));
  std::cout << assay::to_text(records);

  const assay::Record* fastest = records.data();
  for (const auto& record : records) {
    if (record.failed()) return 1;
    if (record.value("time") < fastest->value("time")) fastest = &record;
  }
  std::cout << "The fastest is " << fastest->title() << "\n";
}
