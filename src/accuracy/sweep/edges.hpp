// Inputs that random draws would miss. Each list holds those that lie in the domain, once.
#pragma once

#include <vector>

#include "accuracy/catalog/inputs.hpp"

namespace assay::accuracy {

// The zeros, infinities and small numbers at which the C standard fixes results.
std::vector<Input> special_cases(const Inputs& domain);

// Those, and the neighbours of: powers of two, halves of whole numbers, multiples of pi/2, and the points at
// which exponentials overflow and underflow. Floats and halves have many more beside 1, and a
// narrower result adds its ties.
std::vector<Input> edge_cases(const Inputs& domain);

// Adds the numbers at the ends of the range that the list lacks. An approximation is often worst there.
void add_ends_of_range(const Inputs& domain, std::vector<Input>& inputs);

// A list of inputs as boxes of one point each, which is how a sweep takes it.
class InputList {
 public:
  InputList(const Inputs& domain, const std::vector<Input>& list);
  Inputs inputs() const;

 private:
  Inputs domain_;
  std::vector<Box> points_;
};

}  // namespace assay::accuracy
