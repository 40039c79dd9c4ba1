#pragma once

#include <string>

#include "assay/record.hpp"
#include "result/context.hpp"

namespace assay {

// The text of a result file, one record a line. Each record is turned into text only once.
class Document {
 public:
  explicit Document(const Context& context);

  void add(const Record& record);
  std::string text(bool complete) const;

 private:
  std::string context_;
  std::string records_;
};

}  // namespace assay
