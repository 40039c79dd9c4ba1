#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace assay::harness {

// A program's flags. It keeps CLI11, which is slow to compile, in one file.
class Flags {
 public:
  // Takes one value. A UsageError from it is passed on with the flag's name in front.
  using Reader = std::function<void(const std::string&)>;

  struct Description {
    std::string name;        // "--output", "-o" or, for the positionals, their value's name
    std::string value_name;  // empty for a switch
    std::string help;

    bool is_positional() const { return name.front() != '-'; }
  };

  Flags(const std::string& program, const std::string& description, const std::string& footer = "");
  Flags(const Flags&) = delete;
  Flags& operator=(const Flags&) = delete;
  ~Flags();

  void add_switch(const std::string& name, const std::string& help, bool& target);
  // Given twice, it is an error.
  void add(const std::string& name, const std::string& value_name, const std::string& help, Reader read);
  void add_repeatable(const std::string& name, const std::string& value_name, const std::string& help,
                      Reader read);
  // Repeatable, and read as it comes, so that its place among others of this kind can matter.
  void add_in_order(const std::string& name, const std::string& value_name, const std::string& help,
                    Reader read);
  // Takes every word up to the next flag.
  void add_list(const std::string& name, const std::string& value_name, const std::string& help, Reader read);
  void add_positionals(const std::string& value_name, const std::string& help, Reader read);

  // One for each name of each flag.
  std::vector<Description> descriptions() const;

  // False if --help was asked for, and has been printed. Throws a UsageError.
  bool parse(const std::vector<std::string>& arguments);
  // Reads the flags that have been added and passes over the rest, --help too. Throws a UsageError.
  void parse_known(const std::vector<std::string>& arguments);

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace assay::harness
