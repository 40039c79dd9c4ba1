// Stands in for libFuzzer in an ordinary build, and tries each file once: a .txt file has an input a line.
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iostream>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

int main(int argc, char** argv) {
  int tried = 0;
  for (int i = 1; i < argc; ++i) {
    std::ifstream file(argv[i], std::ios::binary);
    const char end = std::filesystem::path(argv[i]).extension() == ".txt" ? '\n' : '\0';
    for (std::string input; std::getline(file, input, end); ++tried) {
      std::cout << argv[i] << ": " << input.substr(0, 100) << '\n' << std::flush;
      LLVMFuzzerTestOneInput(reinterpret_cast<const std::uint8_t*>(input.data()), input.size());
    }
  }
  return tried > 0 ? 0 : 1;
}
