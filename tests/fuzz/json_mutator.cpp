// Changing bytes seldom leaves JSON that parses, so most changes are made to one value of the tree.
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace {

using Json = nlohmann::ordered_json;

std::vector<Json*> nodes_of(Json& root) {
  std::vector<Json*> nodes = {&root};
  for (std::size_t next = 0; next < nodes.size(); ++next) {
    Json& node = *nodes[next];
    if (!node.is_structured()) continue;
    for (auto& child : node) nodes.push_back(&child);
  }
  return nodes;
}

void change_one_value(Json& root, std::minstd_rand& random) {
  static const Json awkward =
      Json::parse(R"([0, -1, 1, 2, 0.5, -0.0, 5e-324, 1e-300, 1e308, -1e308, 2147483647,
    -2147483648, 4294967296, 9223372036854775807, -9223372036854775808, 18446744073709551615, "", "nan", "inf",
    "-inf", "<script>", "\u001b[2J", "=1+1", "wrong", "skipped", "crashed", "accuracy", "speed", null, true, false,
    [], {}])");
  const std::vector<Json*> nodes = nodes_of(root);
  Json& node = *nodes[random() % nodes.size()];
  const auto choice = random() % 4;
  if (node.is_structured() && !node.empty() && choice < 3) {
    const auto child = std::next(node.begin(), static_cast<std::ptrdiff_t>(random() % node.size()));
    if (node.is_array() && choice == 0) {
      node.push_back(Json(*child));
    } else {
      node.erase(child);
    }
  } else {
    node = Json(choice == 0 ? *nodes[random() % nodes.size()] : awkward[random() % awkward.size()]);
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most,
                                               unsigned seed) {
  std::minstd_rand random(seed);
  Json root = Json::parse(data, data + size, nullptr, false);
  if (root.is_discarded() || random() % 4 == 0) return LLVMFuzzerMutate(data, size, most);
  change_one_value(root, random);
  const std::string text = root.dump();
  if (text.size() > most) return size;
  std::copy(text.begin(), text.end(), data);
  return text.size();
}
