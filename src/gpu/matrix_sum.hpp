#pragma once

#include <cstdint>
#include <type_traits>

#include "assay/element.hpp"

namespace assay {

// The type in which a matrix unit adds up products of this type.
template <Element Type>
using SumOf = std::conditional_t<Type == Element::i8, std::int32_t, float>;

}  // namespace assay
