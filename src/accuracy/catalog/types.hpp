// The number types that can be tested, and their numbers and ranges as people write them. Text that cannot be
// read is a UsageError.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "accuracy/catalog/inputs.hpp"

namespace assay::accuracy {

// The types that libraries have functions of, in the order in which the accuracy table lists them.
inline constexpr std::array all_types = {Element::f32, Element::f16, Element::bf16, Element::f64};
// These have only casts and users' functions.
inline constexpr std::array small_types = {Element::e4m3, Element::e5m2, Element::e2m1, Element::e8m0};

bool is_small(Element type);
bool can_be_tested(Element type);

// Returns the names of both kinds, in the order in which messages list them.
std::vector<std::string> type_names();
Element type_named(const std::string& typed);
// Returns what C puts after a function's name: "f" for a float, nothing for a double.
std::string suffix_of(Element type);
// Returns text such as "-0x1.bcc73p+3", "inf" or "nan".
std::string hexadecimal(Element type, Bits bits);
// Returns the fewest digits that give the number, such as "-13.89928".
std::string shortest_decimal(Element type, Bits bits);

// Reads "LO:HI". Each end is the nearest number of the type, as it would be in a program, and -0 is below 0.
Interval parse_range(const std::string& text, Element type);
// Returns text that `parse_range` reads as the same range.
std::string range_text(const Interval& range, Element type);

// Leaves out the infinities and NaNs.
Interval finite_numbers_in(const Interval& range, Element type);
// Moves both ends inward to the nearest whole numbers.
Interval whole_numbers_in(const Interval& range, Element type);

// Reads "X" or "X,Y", where each may be "nan" too, and returns their bits.
std::vector<Bits> parse_point(const std::string& text, Element type);

}  // namespace assay::accuracy
