// The page's structure and geometry.
#include <cmath>
#include <set>

#include "record/expectations.hpp"
#include "report/html/axis.hpp"
#include "report/html/page.hpp"
#include "report/html/parts.hpp"
#include "report/report_samples.hpp"

namespace assay::test {
namespace {

namespace html = report::html;
using Texts = std::vector<std::string>;

std::string page_of(std::vector<ResultFile> files) { return html::page(report::Report(std::move(files))); }

std::string between(const std::string& text, const std::string& start, const std::string& end) {
  const auto from = text.find(start);
  if (from == std::string::npos) return "";
  return text.substr(from + start.size(), text.find(end, from + start.size()) - from - start.size());
}

std::string section_of(const std::string& page, const std::string& id) {
  return between(page, "<section id=\"" + id + "\">", "</section>");
}

html::Axis axis_for(html::Scale scale, double low, double high) {
  html::Extent extent;
  extent.add(low);
  extent.add(high);
  return html::axis_of(scale, "", extent);
}

std::string ticks_of(const html::Axis& axis) {
  Texts texts;
  for (const auto& tick : axis.ticks)
    texts.push_back(tick.text + (tick.exponent.empty() ? "" : "^" + tick.exponent));
  return joined(texts, ", ");
}

TEST(Axis, HasRoundTicks) {
  using html::Scale;
  EXPECT_EQ(ticks_of(axis_for(Scale::linear, 3000, 3235)), "0, 1000, 2000, 3000, 4000");
  EXPECT_EQ(ticks_of(axis_for(Scale::linear, 1e9, 1.3e11)), "0, 50 G, 100 G, 150 G");
  EXPECT_EQ(ticks_of(axis_for(Scale::linear, -0.3, 0.1)), "-0.3, -0.2, -0.1, 0, 0.1");
  EXPECT_EQ(ticks_of(axis_for(Scale::close, 3000, 3235)), "2400, 2600, 2800, 3000, 3200, 3400");
  EXPECT_EQ(ticks_of(axis_for(Scale::whole, 1, 2)), "0, 1, 2");
  EXPECT_EQ(ticks_of(axis_for(Scale::decimal, 3, 40)), "2, 5, 10, 20, 50");
  EXPECT_EQ(ticks_of(axis_for(Scale::decimal, 0.25, 256)), "1, 10, 100");
  EXPECT_EQ(ticks_of(axis_for(Scale::binary, 64, 1024)), "64, 128, 256, 512, 1024");
  EXPECT_EQ(ticks_of(axis_for(Scale::binary, 0x1p10, 0x1p26)), "2^10, 2^14, 2^18, 2^22, 2^26");
  EXPECT_EQ(ticks_of(axis_for(Scale::bytes, 0x1p14, 0x1p30)), "16 KiB, 256 KiB, 4 MiB, 64 MiB, 1 GiB");
  EXPECT_EQ(ticks_of(html::mirrored_axis("", 1.2)), "0, 0.5, 0.5, 1, 1, 1.5, 1.5");
  EXPECT_EQ(ticks_of(html::mirrored_axis("", 2e5)), "0, 10^2, 10^2, 10^4, 10^4, 10^6, 10^6");
}

TEST(Axis, HoldsItsValuesWithAFewTicksWhateverTheirSize) {
  using html::Scale;
  for (const Scale scale :
       {Scale::linear, Scale::whole, Scale::close, Scale::decimal, Scale::binary, Scale::bytes}) {
    for (const double low : {1e-90, 3e-7, 0.3, 1.0, 7.0, 999.0, 1e5, 4.7e17, 1e60}) {
      for (const double span : {1.0, 1.001, 2.0, 9.0, 101.0, 3e4, 1e13, 1e30}) {
        const html::Axis axis = axis_for(scale, low, low * span);
        SCOPED_TRACE(formatted("{} to {}: {}", low, low * span, ticks_of(axis)));
        EXPECT_GE(axis.place(low), -1e-6);
        EXPECT_LE(axis.place(low * span), 1 + 1e-6);
        EXPECT_GE(axis.ticks.size(), 2U);
        EXPECT_LE(axis.ticks.size(), 7U);
        std::set<std::string> labels;
        for (const auto& tick : axis.ticks) labels.insert(tick.text + tick.exponent);
        EXPECT_EQ(labels.size(), axis.ticks.size());
      }
    }
  }
}

TEST(Page, LeadsWithTheVerdictAndTheHeadlinesAndHasEveryPart) {
  const std::string page = page_of({whole_run()});
  std::size_t at = 0;
  for (const char* part :
       {"<h1>Card X</h1>", "<b>Healthy</b>", "<b>950.0</b> GB/s", "width:95.0%", "95.0% of the 1000 peak",
        "<b>Roofline</b>", "<b>Latency by working set</b>", "<b>Bandwidth by working set</b>",
        "Fastest: 950.0 GB/s at block=256", "<b>Temperature under sustained load</b>", "<table class=matrix>",
        "<td class=\"l\">expf", "<b>expf</b>", "<summary>MemoryLatency"}) {
    at = page.find(part, at);
    ASSERT_NE(at, std::string::npos) << part;
  }
}

TEST(Page, ShowsTheReferenceRunBesideAHeadline) {
  report::Report contents({whole_run()});
  contents.references[{"Card X", 0}] = {dram_read(980)};
  const std::string headlines = section_of(html::page(contents), "headlines");
  EXPECT_HAS(headlines, "96.9% of reference 980.0");
  EXPECT_HAS(headlines, "left:98.0%");
}

TEST(Page, DrawsAPointWhereItsAxesSay) {
  html::Plot plot{"", "", {{"", {}, {{0, 0}, {1, 4}, {NAN, 1}, {2, 2}, {4, 2}}}}};
  plot.x = plot.y = axis_for(html::Scale::linear, 0, 4);
  const std::string svg = html::figures({plot});
  EXPECT_HAS(svg, R"(class="frame" d="M84 16V366H684")");
  EXPECT_HAS(svg, R"(d="M84 366l150 -350M384 191h300")");
}

TEST(Page, ALongSeriesIsThinnedAndKeepsItsExtremes) {
  Record record = timed_record("long");
  record.series = {{"level", std::vector<double>(100'000, 2), ""}};
  record.series.front().values[50'001] = 4;
  const std::string series = section_of(page_of({file_with({record})}), "series");
  EXPECT_LT(series.size(), 4000U);
  EXPECT_HAS(series, "V16");  // the top of the frame
}

TEST(Page, ErrorsAreThinnedByTheirMaximaOverTheTypesRange) {
  Record record = accuracy_record("exp", "f64");
  record.bound.reset();
  record.by_binade.clear();
  for (int exponent = -1023; exponent <= 1024; ++exponent)
    record.by_binade.push_back({false, exponent, exponent == 777 ? 2.0 : 1.0});
  const std::string accuracy = section_of(page_of({file_with({record})}), "accuracy");
  // Up to 1 along the whole axis, but for one column that reaches the top.
  EXPECT_HAS(accuracy, R"(d="M84 191v-87h582v-88h6v88h12v87")");
  EXPECT_HAS(accuracy, ">1024</tspan>");
  const std::string of_half = page_of({file_with({accuracy_record("hexp", "f16")})});
  EXPECT_HAS(of_half, ">16</tspan>");
  EXPECT_LACKS(of_half, ">128</tspan>");
}

TEST(Page, AShardsErrorIsALowerBoundAndListedInputsAreShown) {
  Record record = accuracy_record("expf", "f32");
  EXPECT_HAS(page_of({file_with({record})}), "Worst: 1.750 ULP");
  record.shard = Shard{0, 2};
  record.failures = {{"bound", {"0x1.8p+3"}, "0x1p+17", "0x1.3dep+17"}};
  const std::string accuracy = section_of(page_of({file_with({record})}), "accuracy");
  EXPECT_HAS(accuracy, "Worst: at least 1.750 ULP");
  EXPECT_HAS(accuracy, "<td>0x1.8p+3<td>12<td>0x1p+17");
}

TEST(Page, APeerMatrixHasARowForEachSender) {
  Record record = peer_record();
  const auto cells = [&] {
    return between(section_of(page_of({file_with({record})}), "peers"), "matrix>", "</table>");
  };
  EXPECT_EQ(cells(),
            "<tr><th><th>0<th>1\n<tr><th>0<td><td style=\"--heat:45%\">300\n<tr><th>1<td "
            "style=\"--heat:3%\">20.0*<td>");
  record.plot = {PlotSpec::Type::pairs, "pair_time"};
  EXPECT_HAS(cells(), ">9.00\n");
  record.plot = {PlotSpec::Type::two_way_pairs, "pair_bandwidth"};
  for (auto& series : record.series) series.values.pop_back();
  EXPECT_EQ(count_of(cells(), ">300"), 2U);
}

TEST(Page, ABenchmarkIsDrawnAsItDeclaresAndNotByItsName) {
  std::vector<Record> records;
  for (const int n : {1024, 4096, 16384}) {
    Record& record = records.emplace_back(timed_record("mine", {{"n", n}}));
    record.headline = {0, "My figure", "bandwidth"};
    record.plot = {PlotSpec::Type::working_set, "bandwidth", "n", "My plot"};
  }
  const std::string declared = page_of({file_with(records)});
  EXPECT_HAS(section_of(declared, "headlines"), "<h3>My figure</h3>");
  EXPECT_HAS(section_of(declared, "limits"), "<b>My plot</b>");
  EXPECT_EQ(section_of(declared, "scaling"), "");

  for (Record& record : records) {
    record.name = "CacheThrashConf";
    record.headline.reset();
    record.plot.reset();
  }
  const std::string plain = page_of({file_with(records)});
  EXPECT_EQ(section_of(plain, "headlines") + section_of(plain, "limits"), "");
  EXPECT_HAS(section_of(plain, "scaling"), "<b>CacheThrashConf</b>");
}

TEST(Page, ASeriesWithAnIndexIsNotDrawnAgainstAnotherOfItsLength) {
  Record record = timed_record("mine");
  record.series = {{"at", {1, 2}, "s"}, {"share", {40, 60}, "%"}};
  EXPECT_HAS(page_of({file_with({record})}), "share, % by at, s");
  record.series.back().index = "core";
  EXPECT_HAS(page_of({file_with({record})}), "share, % by core");
}

TEST(Page, OverlaidFilesDifferInDashAndMarkAndLabel) {
  const std::string page = page_of({whole_run("old/a.json"), whole_run("new/a.json"), whole_run("b.json")});
  const std::string plot = between(page, "<b>Latency by working set</b>", "</figure>");
  for (const char* part :
       {"line d0", "line d1", "line d2", "m-6-6h12", "</svg>old/a.json", "</svg>new/a.json", "</svg>b.json"})
    EXPECT_HAS(plot, part);
  EXPECT_HAS(section_of(page, "accuracy"), "vendor (new/a.json)");
  EXPECT_HAS(section_of(page, "tables"), "<td class=\"l\">b.json");
}

TEST(Page, AUsersBenchmarksGetTilesAndAPlotAlongTheirAxis) {
  std::vector<Record> records;
  for (const int n : {1024, 4096, 16384}) {
    for (const char* type : {"f32", "f64"})
      records.push_back(timed_record("scale", {{"n", n}, {"type", type}}));
  }
  const std::string page = page_of({file_with(records)});
  EXPECT_HAS(section_of(page, "times"), "scale: the best 4 of 6 cases");
  EXPECT_HAS(section_of(page, "scaling"), "<title>n=4096 type=f64: 819.2 GB/s</title>");
  EXPECT_HAS(section_of(page, "scaling"), "</svg>type=f32");
  EXPECT_HAS(section_of(page, "tables"), "<details open>");
  for (const char* absent : {"headlines", "limits", "accuracy", "failures"})
    EXPECT_EQ(section_of(page, absent), "");
}

TEST(Page, AFleetShowsMediansAndSinglesOutItsBadCards) {
  ResultFile fleet = file_with({});
  fleet.context.devices.clear();
  for (int index = 0; index < 1000; ++index) {
    fleet.context.devices.push_back({index, "Card X", formatted("GPU-{}", index)});
    fleet.context.devices.back().host = formatted("node{}", index / 8);
    for (Record record : {dram_read(index == 417 ? 500 : 950), accuracy_record("expf", "f32")}) {
      record.device = index;
      fleet.records.push_back(record);
    }
  }
  fleet.health = {{{"slow", 417, "it is slow"}}};
  const std::string page = page_of({fleet});
  EXPECT_HAS(page, "<h1>Card X: 1,000 cards</h1>");
  EXPECT_HAS(between(page, "verdict bad", "<nav>"),
             "node52 #417<td class=\"l\">GPU-417<td class=\"l\">it is slow");
  EXPECT_HAS(section_of(page, "headlines"), "<b>950.0</b>");
  EXPECT_HAS(section_of(page, "headlines"), "worst: 500.0 on node52 #417");
  EXPECT_HAS(section_of(page, "fleet"), "show only node0 #0; node52 #417.");
  EXPECT_EQ(count_of(section_of(page, "accuracy"), "line area"), 2U);
  EXPECT_HAS(section_of(page, "tables"), "node124 #999");
}

TEST(Page, KeepsUsersTextAsText) {
  const std::string page = page_of({hostile_run(), hostile_run()});
  EXPECT_LACKS(page, "<img");
  EXPECT_LACKS(page, "\" onload");
  EXPECT_EQ(count_of(page, "HOSTILE"),
            count_of(page, "&quot; onload=&quot;x&quot;&gt;&lt;/title&gt;&lt;img src=x&gt;&amp;lt;HOSTILE"));
  for (const char* id : {"runs", "failures", "limits", "series", "scaling", "accuracy", "tables"})
    EXPECT_HAS(section_of(page, id), "HOSTILE");
}

TEST(Page, HasNoTableOfACardThatNothingIsKnownOf) {
  ResultFile file = file_with({timed_record("a")});
  EXPECT_HAS(page_of({file}), "Cards");
  file.context.devices = {DeviceInfo{}};
  EXPECT_LACKS(page_of({file}), "Cards");
}

TEST(Page, ValuesThatCannotBeDrawnStayOutOfTheGeometry) {
  for (const double odd : {0.0, -1.0, 1e308, 1e-320, HUGE_VAL, -HUGE_VAL, std::nan("")}) {
    ResultFile file = whole_run();
    for (auto& record : file.records) {
      for (auto& metric : record.metrics) metric = {metric.name, odd, metric.unit, odd};
      for (auto& series : record.series) series.values.back() = odd;
      if (!record.by_binade.empty()) record.by_binade.back() = {true, -2147483647 - 1, odd};
    }
    const std::string page = page_of({file, whole_run()});
    for (const char* attribute : {" d=\"", " x=\"", " y=\"", " style=\""}) {
      for (auto at = page.find(attribute); at != std::string::npos; at = page.find(attribute, at + 1)) {
        const std::string value = between(page.substr(at, 2000), "\"", "\"");
        ASSERT_EQ(count_of(value, "nan") + count_of(value, "inf") + count_of(value, "21474"), 0U)
            << odd << value;
      }
    }
  }
}

}  // namespace
}  // namespace assay::test
