#include "accuracy/catalog/types.hpp"
#include "accuracy/providers/module_call.hpp"
#include "accuracy/user/boilerplate.hpp"
#include "accuracy/user/compile.hpp"
#include "base/text.hpp"

namespace assay::accuracy::user {
namespace {

std::string from_file(const std::string& path) {
  std::string escaped;
  for (const char letter : path) {
    if (letter == '"' || letter == '\\') escaped += '\\';
    escaped += letter;
  }
  return "\n#line 1 \"" + escaped + "\"\n";
}

Element result_type_of(const Target& target) { return target.result_type.value_or(target.type); }

// These headers take longer to compile than all the rest, so they are included only if needed.
std::string cuda_headers(const Code& code, const Target& target) {
  const std::string text = code.source.text + code.expression + code.entry;
  const auto mentions = [&](const std::string& word) { return text.find(word) != std::string::npos; };
  const auto has = [&](Element type) { return target.type == type || result_type_of(target) == type; };
  std::string lines;
  if (has(Element::f16) || mentions("__half") || mentions("2half")) lines += "#include <cuda_fp16.h>\n";
  if (has(Element::bf16) || mentions("bfloat16")) lines += "#include <cuda_bf16.h>\n";
  if (mentions("__nv_fp8") || mentions("_to_fp8") || mentions("_to_e8m0")) lines += "#include <cuda_fp8.h>\n";
  if (mentions("__nv_fp4") || mentions("_to_fp4")) lines += "#include <cuda_fp4.h>\n";
  // An entry may take CUDA's own type.
  const std::string vendors =
      formatted("__nv_fp{}_{}", target.type == Element::e2m1 ? 4 : 8, to_string(target.type));
  if (mentions(vendors)) lines += "#define assay_vendors_number " + vendors + "\n";
  return lines;
}

std::string number_type(Element type, const std::string& backend) {
  if (type == Element::f16) return backend.empty() ? "assay_narrow<11, 5>" : "__half";
  if (type == Element::bf16) return backend == "cuda" ? "__nv_bfloat16" : "assay_narrow<8, 8>";
  if (type == Element::f32) return "float";
  if (type == Element::f64) return "double";
  if (!is_small(type))
    throw UsageError(formatted("your functions cannot be compiled for {}", to_string(type)));
  const Format format = format_of(type);
  return formatted("assay_small<{}, {}, {}, {}, {}, {}>", format.digits, format.min_exponent, format.sign,
                   format.largest(), format.encode(HUGE_VAL), format.nan());
}

const char* bits_type(Element type) {
  const int width = format_of(type).width;
  if (width <= 16) return width == 8 ? "unsigned char" : "unsigned short";
  return width == 32 ? "unsigned" : "unsigned long long";
}

std::string declarations(const Target& target) {
  const Element result_type = result_type_of(target);
  return formatted("typedef {} assay_number;\ntypedef {} assay_bits;\ntypedef {} assay_wide;\n",
                   number_type(target.type, target.backend), bits_type(target.type),
                   target.type == Element::f64 ? "double" : "float") +
         formatted("typedef {} assay_result;\ntypedef {} assay_result_bits;\n",
                   number_type(result_type, target.backend), bits_type(result_type)) +
         formatted("enum {{ assay_has_y = {:d}, assay_threads = {}, assay_run = {}, assay_held = {} }};\n",
                   target.has_y, module_threads_per_block, module_inputs_per_block, inputs_held);
}

// An expression gets narrow inputs as floats, because a half times a float is ambiguous. An entry gets the
// type itself, which converts if need be.
std::string function(const Code& code, const Target& target, const std::string& file) {
  const std::string start =
      "__device__ inline assay_result assay_function(assay_number assay_x, assay_number assay_y) {\n";
  std::string names = "#undef T\n[[maybe_unused]] typedef assay_number T;\n";
  const char* argument = code.entry.empty() ? "assay_wide" : "T";
  names += formatted("[[maybe_unused]] {} x = assay_x;\n", argument);
  if (target.has_y) names += formatted("[[maybe_unused]] {} y = assay_y;\n", argument);
  std::string typed = code.entry.empty() ? code.expression : code.entry + (target.has_y ? "(x, y)" : "(x)");
  // The semicolon goes on the user's own line if it can, so that a message about a bracket shows that line.
  const std::string last_line = typed.substr(typed.rfind('\n') + 1);
  typed +=
      last_line.find("//") == std::string::npos && last_line.find('#') == std::string::npos ? ";" : "\n;";
  typed = from_file(file) + typed + from_file("(after the function)");
  if (code.has_statements()) return start + names + "{" + typed + "}}";
  return start + names + "const auto assay_value =" + typed + "return assay_result(assay_value);}";
}

}  // namespace

std::string wrapped(const Code& code, const Target& target, const TextFiles& files) {
  const bool on_host = target.backend.empty();
  std::string text = target.backend == "cuda" ? cuda_headers(code, target) : "";
  text += on_host ? boilerplate::host_prelude : boilerplate::gpu_prelude;
  if (!on_host && code.source.path.empty()) text += boilerplate::gpu_integers;
  if (target.backend != "cuda") text += boilerplate::narrow_float;
  if (is_small(target.type) || is_small(result_type_of(target))) text += boilerplate::small_float;
  text += declarations(target);
  // The entry points go before the source, whose macros could rewrite their names.
  text += "__device__ inline assay_result assay_function(assay_number, assay_number);\n";
  text += boilerplate::on_bits;
  text += on_host ? boilerplate::host_entries : boilerplate::gpu_entries;
  text += from_file(files.source) + code.source.text + "\n";
  return text + from_file("(after the source)") + function(code, target, files.function) + "\n";
}

}  // namespace assay::accuracy::user
