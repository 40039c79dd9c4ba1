#include "accuracy/catalog/functions.hpp"

#include <algorithm>
#include <set>

#include "accuracy/catalog/function_table.hpp"
#include "accuracy/catalog/intrinsic_table.hpp"
#include "accuracy/catalog/native_table.hpp"
#include "accuracy/catalog/types.hpp"
#include "base/errors.hpp"
#include "base/words.hpp"

namespace assay::accuracy {
namespace {

std::vector<Family> read_table() {
  constexpr double no = BoundsByType::no;
  constexpr double cr = BoundsByType::cr;
  std::vector<Family> rows;
#define ASSAY_BY_TYPE(f32, f64, half) BoundsByType{f32, f64, half}
#define ASSAY_ADD_ROW(name, arguments, set, rough, precise, exact, opencl, cuda, formula) \
  rows.push_back(                                                                         \
      {rows.size(), #name, "", Arguments::arguments, Set::set, ASSAY_BY_TYPE opencl, ASSAY_BY_TYPE cuda});
  ASSAY_FUNCTION_TABLE(ASSAY_ADD_ROW)
#undef ASSAY_ADD_ROW
#undef ASSAY_BY_TYPE
  for (auto& row : rows) {
    const auto underscore = row.stem.find('_');
    if (underscore == std::string::npos || row.set == Set::ml) continue;
    row.part = "." + row.stem.substr(underscore + 1);
    row.stem.resize(underscore);
  }
  return rows;
}

// The forms of the table of intrinsics.
struct Manner {
  Form form;
  Direction direction;
};
constexpr Manner fast{Form::fast, Direction::nearest};
constexpr Manner rn{Form::correctly_rounded, Direction::nearest};
constexpr Manner rz{Form::correctly_rounded, Direction::zero};
constexpr Manner ru{Form::correctly_rounded, Direction::up};
constexpr Manner rd{Form::correctly_rounded, Direction::down};

void add_intrinsics(Element type, std::vector<Function>& rows) {
  const auto add = [&](const char* name, FunctionRow row, Manner manner, bool has_type,
                       std::optional<Element> result = std::nullopt) {
    if (!has_type) return;
    const Rounding rounding{manner.direction, result && is_small(*result)};
    rows.push_back(
        {&all_families().at(static_cast<std::size_t>(row)), type, name, manner.form, rounding, result});
  };
#define ASSAY_ADD(name, function, Number, form, call) \
  add(#name, FunctionRow::function, form, type == element_of<Number>());
#define ASSAY_ADD_HALF(name, arguments, function) \
  add(#name, FunctionRow::function, fast, format_of(type).width == 16);
#define ASSAY_ADD_CAST(name, result, Number, form, call) \
  add(#name, FunctionRow::cast, form, type == element_of<Number>(), Element::result);
  ASSAY_INTRINSICS(ASSAY_ADD, ASSAY_ADD)
  ASSAY_HALF_INTRINSICS(ASSAY_ADD_HALF)
  ASSAY_CASTS(ASSAY_ADD_CAST, ASSAY_ADD_CAST)
#define ASSAY_ADD_NATIVE(name, function) \
  add(#name, FunctionRow::function, {Form::native, Direction::nearest}, type == Element::f32);
  ASSAY_NATIVE_FUNCTIONS(ASSAY_ADD_NATIVE)
#undef ASSAY_ADD_NATIVE
#undef ASSAY_ADD_CAST
#undef ASSAY_ADD_HALF
#undef ASSAY_ADD
}

std::vector<Function> list_functions() {
  std::vector<Function> rows;
  for (const Element type : all_types) {
    for (const auto& family : all_families()) {
      // A 16-bit type needs no row for whole exponents, because pow's own sweep tries every pair.
      const bool is_covered = family.arguments == Arguments::x_whole_y && format_of(type).width == 16;
      if (!family.is_only_a_reference() && !is_covered)
        rows.push_back({&family, type, family.stem + suffix_of(type)});
    }
    add_intrinsics(type, rows);
  }
  return rows;
}

std::string word_for(const std::string& typed) {
  const std::string word = lower_case(trimmed(typed));
  if (word == "1/x") return "rcp";
  return word == "x/y" ? "div" : word;
}

bool is_among(const std::vector<Element>& types, Element type) {
  return std::count(types.begin(), types.end(), type) > 0;
}

// No library has functions of the small types, so naming one of those means the casts to it.
bool casts_to_small(const Function& function, const std::vector<Element>& types) {
  return function.result_type && is_small(*function.result_type) && is_among(types, *function.result_type);
}

template <class Test>
std::vector<const Function*> functions_where(const std::vector<Element>& types, const Test& test) {
  std::vector<const Function*> found;
  for (const auto& function : all_functions()) {
    const bool has_type = types.empty() || is_among(types, function.type) || casts_to_small(function, types);
    if (has_type && test(function)) found.push_back(&function);
  }
  return found;
}

std::vector<Element> or_floats(const std::vector<Element>& types) {
  return types.empty() ? std::vector{Element::f32} : types;
}

[[noreturn]] void refuse(const std::string& typed) {
  const std::string word = word_for(typed);
  if (find_family(word) != nullptr)
    throw UsageError("no provider has " + in_quotes(typed) + "; test your own with --expr CODE --against " +
                     word);
  std::vector<std::string> names;
  for (const auto* function : functions_of({Element::f32})) names.push_back(function->name());
  const std::string hint = suggestion(word, names);
  throw UsageError("unknown function " + in_quotes(typed) +
                   (hint.empty() ? "; assay math --list shows them" : hint));
}

}  // namespace

const std::vector<Family>& all_families() {
  static const std::vector<Family> rows = read_table();
  return rows;
}

const std::vector<Function>& all_functions() {
  static const std::vector<Function> rows = list_functions();
  return rows;
}

const Family* find_family(const std::string& typed) {
  const std::string word = word_for(typed);
  for (const auto& family : all_families()) {
    for (const Element type : all_types) {
      if (word == family.stem + suffix_of(type) + family.part) return &family;
    }
  }
  return nullptr;
}

std::vector<const Function*> functions_of(const std::vector<Element>& types) {
  return functions_where(types, [](const Function&) { return true; });
}

std::vector<const Function*> usual_functions(const std::vector<Element>& types) {
  return functions_where(or_floats(types), [&](const Function& function) {
    return (function.family->set == Set::usual && !function.is_intrinsic()) ||
           casts_to_small(function, types);
  });
}

std::vector<const Function*> intrinsics(const std::vector<Element>& types) {
  return functions_where(or_floats(types), [](const Function& function) { return function.is_intrinsic(); });
}

std::vector<const Function*> functions_named(const std::string& typed, const std::vector<Element>& types) {
  const std::string word = word_for(typed);
  if (word == "all")
    return functions_where(or_floats(types), [&](const Function& function) {
      return !function.is_intrinsic() || casts_to_small(function, types);
    });

  auto named = functions_where({}, [&](const Function& function) { return function.name() == word; });
  if (named.empty())
    named = functions_where({}, [&](const Function& function) { return function.c_name == word; });
  if (word == "cast")
    named = functions_where({}, [](const Function& function) { return function.result_type.has_value(); });
  if (named.empty()) refuse(typed);

  const Function& first = *named.front();
  std::set<const Family*> families;
  for (const auto* function : named) families.insert(function->family);
  const std::vector<Element> own_types = {first.type == Element::f64 ? Element::f32 : first.type};
  const auto found =
      functions_where(types.empty() && !first.is_intrinsic() ? own_types : types, [&](const Function& f) {
        return first.is_intrinsic() ? std::count(named.begin(), named.end(), &f) > 0
                                    : families.count(f.family) > 0 && !f.is_intrinsic();
      });
  if (found.empty())
    throw UsageError(in_quotes(typed) + " does not exist for " + to_string(types.front()) +
                     (is_small(types.front()) ? "; test your own with --expr" : ""));
  return found;
}

}  // namespace assay::accuracy
