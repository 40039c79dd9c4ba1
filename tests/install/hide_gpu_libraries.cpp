// Under LD_AUDIT, the loader finds no library of NVIDIA's, as on a machine that has none.
#include <link.h>

#include <cstring>

extern "C" unsigned la_version(unsigned version) { return version; }

// NOLINTNEXTLINE(readability-non-const-parameter): link.h declares it so
extern "C" char* la_objsearch(const char* name, uintptr_t* /*cookie*/, unsigned /*flag*/) {
  const char* const slash = std::strrchr(name, '/');
  const char* const file = slash != nullptr ? slash + 1 : name;
  const bool is_nvidias = std::strncmp(file, "libcu", 5) == 0 || std::strncmp(file, "libnv", 5) == 0;
  return is_nvidias ? nullptr : const_cast<char*>(name);
}
