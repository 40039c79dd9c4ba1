#include "accuracy/catalog/types.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "base/words.hpp"

namespace assay::accuracy {
namespace {

std::set<Element> tested_types() {
  std::set<Element> types(all_types.begin(), all_types.end());
  types.insert(small_types.begin(), small_types.end());
  return types;
}

struct End {
  double typed;
  Bits bits;  // the nearest number, which is finite if `typed` is or if the format has no infinity
};

// Converts the text directly if it can: going through a wider type rounds a few decimals the other way.
template <class Number>
double read_as(const std::string& text, double typed) {
  const char* const last = text.data() + text.size();
  Number nearest = 0;
  const auto read = std::from_chars(text.data(), last, nearest);
  return read.ptr == last && read.ec == std::errc() ? nearest : typed;
}

End parse_end(const std::string& text, Element type) {
  const Format format = format_of(type);
  const double typed = read_as<double>(trimmed(text), parse_real(text));
  const Bits bits = format.encode(type == Element::f32 ? read_as<float>(trimmed(text), typed) : typed);
  if (!format.has_zero() && typed <= 0) return {typed, 0};
  const bool keeps_infinity = std::isinf(typed) && format.has_infinities();
  return {typed, format.magnitude(bits) == format.infinity && !keeps_infinity ? bits - 1 : bits};
}

double value_at(Bits ordinal, Element type) {
  return format_of(type).decode(format_of(type).bits_at(ordinal));
}

bool overflows(double value, Element type) {
  const Format format = format_of(type);
  if (std::isinf(value)) return !format.has_infinities();
  if (!format.has_nan()) return std::abs(value) > format.decode(format.largest());
  return !format.is_finite(format.encode(value));
}

std::string number_of(Element type) {
  if (type == Element::f32) return "float";
  return type == Element::f64 ? "double" : formatted("{} number", to_string(type));
}

}  // namespace

bool is_small(Element type) { return std::count(small_types.begin(), small_types.end(), type) > 0; }

bool can_be_tested(Element type) { return tested_types().count(type) > 0; }

std::vector<std::string> type_names() {
  std::vector<std::string> names;
  for (const Element type : tested_types()) names.emplace_back(to_string(type));
  return names;
}

Element type_named(const std::string& typed) {
  const auto place = static_cast<std::ptrdiff_t>(parse_choice(typed, type_names()));
  return *std::next(tested_types().begin(), place);
}

std::string suffix_of(Element type) {
  if (type == Element::f64) return "";
  return type == Element::f32 ? "f" : to_string(type);
}

std::string hexadecimal(Element type, Bits bits) {
  const double value = format_of(type).decode(bits);
  return std::isnan(value) ? "nan" : formatted("{:a}", value);
}

std::string shortest_decimal(Element type, Bits bits) {
  const double value = format_of(type).decode(bits);
  return type == Element::f64 ? formatted("{}", value) : formatted("{}", static_cast<float>(value));
}

Interval parse_range(const std::string& text, Element type) {
  const auto colon = text.find(':');
  if (colon == std::string::npos) throw UsageError(in_quotes(text) + " is not of the form LO:HI");
  const End low = parse_end(text.substr(0, colon), type);
  const End high = parse_end(text.substr(colon + 1), type);
  const Interval range{format_of(type).ordinal_of(low.bits), format_of(type).ordinal_of(high.bits)};
  if (low.typed > high.typed || range.first > range.last)
    throw UsageError(in_quotes(text) + " is reversed: the lower end comes first");

  const double first = value_at(range.first, type);
  const bool misses_its_number = range.first == range.last && (first < low.typed || first > high.typed);
  const bool names_one_number = low.typed == high.typed && !overflows(low.typed, type);
  if (misses_its_number && !names_one_number)
    throw UsageError(in_quotes(text) + " is empty: no " + number_of(type) + " lies in it");
  return range;
}

std::string range_text(const Interval& range, Element type) {
  const Format format = format_of(type);
  return shortest_decimal(type, format.bits_at(range.first)) + ":" +
         shortest_decimal(type, format.bits_at(range.last));
}

Interval finite_numbers_in(const Interval& range, Element type) {
  const Format format = format_of(type);
  const Bits lowest = format.has_zero() ? format.ordinal_of(format.sign | format.largest()) : 0;
  const Interval finite{std::max(range.first, lowest),
                        std::min(range.last, format.ordinal_of(format.largest()))};
  if (finite.first > finite.last) throw UsageError("no finite number lies in " + range_text(range, type));
  return finite;
}

Interval whole_numbers_in(const Interval& range, Element type) {
  const Format format = format_of(type);
  const double low = std::ceil(value_at(range.first, type));
  const double high = std::floor(value_at(range.last, type));
  if (low > high) throw UsageError("no whole number lies in " + range_text(range, type));
  return {format.ordinal_of(format.encode(low)), format.ordinal_of(format.encode(high))};
}

std::vector<Bits> parse_point(const std::string& text, Element type) {
  std::vector<Bits> point;
  for (const auto& word : split_list(text)) {
    if (lower_case(word) == "nan") {
      if (!format_of(type).has_nan()) throw UsageError(formatted("{} has no NaN", to_string(type)));
      point.push_back(format_of(type).nan());
      continue;
    }
    const End end = parse_end(word, type);
    const bool is_past_doubles = std::isinf(end.typed) && lower_case(word).find("inf") == std::string::npos;
    if (!format_of(type).has_zero() && end.typed <= 0)
      throw UsageError(formatted("{} has only positive numbers", to_string(type)));
    if (is_past_doubles || overflows(end.typed, type))
      throw UsageError(in_quotes(word) + " is beyond the largest " + number_of(type));
    point.push_back(end.bits);
  }
  return point;
}

}  // namespace assay::accuracy
