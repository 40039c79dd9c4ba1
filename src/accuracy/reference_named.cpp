#include "accuracy/functions.hpp"
#include "accuracy/reference.hpp"
#include "harness/words.hpp"
#include "result/exit_code.hpp"

namespace assay::accuracy {

std::shared_ptr<const Reference> reference_named(const std::string& text) {
  if (const Family* family = find_family(text)) return reference_of(*family);
  throw UsageError("unknown function " + harness::quoted(text));
}

}  // namespace assay::accuracy
