// Records laid out as tables, which the console, Markdown and HTML then draw.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "assay/record.hpp"

namespace assay {

enum class Tone : std::uint8_t { plain, good, caution, bad };

struct Cell {
  std::string text;
  Tone tone = Tone::plain;
};

enum class Align : std::uint8_t { left, right };

struct Column {
  std::string heading;
  Align align = Align::right;
  int spare = 0;  // a narrow terminal drops the highest first, and never 0
};

struct Table {
  std::string title;
  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows;
  std::vector<std::string> notes;
  std::set<std::string> benchmarks;  // those in the table, if its title does not say which
  std::size_t skipped = 0;           // how many of its rows are of skipped records
};

// A part of every report, which is made from one card's records.
struct ReportSection {
  std::vector<Table> (*tables)(const std::vector<Record>&);
  std::optional<Kind> kind;  // of the records that it shows, if the speed tables are to leave those out
};

// Returns the console's sections in their order. Every report as Markdown or HTML has them too.
const std::vector<ReportSection>& report_sections();
// Returns the tables of all sections.
std::vector<Table> tables_of(const std::vector<Record>& records);

// Returns a table for each run of benchmarks with the same axes and metrics. A tuned case shows only its
// best point.
std::vector<Table> speed_tables(const std::vector<Record>& records);
// These have no rows if there is nothing to show.
Table kernel_table(const std::vector<Record>& records);
Table verification_table(const std::vector<Record>& records);
Table accuracy_table(const std::vector<Record>& records);
// Lists the input of --at, and those that --failures asks for.
Table input_table(const std::vector<Record>& records);

// "void ns::(anonymous namespace)::scale<float>(float*, int)" is "scale<float>". Long template arguments go
// too, and so does the end of a long name.
std::string short_kernel_name(const std::string& signature);

// Returns whether an accuracy record's worst error is the true one. A sample or a shard gives a lower bound.
bool covers_every_input(const Record& record);

// "warning: scale n=1024: noisy ..."
std::string warning_line(const Record& record, const std::string& warning);

// The status, but "unchecked", "undecided" or "disturbed" in place of an "ok" that was not earned.
std::string verdict_word(const Record& record);

// "24 ok, 1 wrong"
std::string summary_line(const std::vector<Record>& records);

}  // namespace assay
