// Must not compile: no type has a name until the program gives it one.
#include <primbench.hpp>

int main() { return static_cast<int>(primbench::name<int>().size()); }
