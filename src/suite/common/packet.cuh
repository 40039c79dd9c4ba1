#pragma once

namespace assay::suite {

// As many elements as one load or store can move.
template <class T>
struct alignas(16) Packet {
  static constexpr int size = 16 / sizeof(T);
  T lanes[size];
};

template <class T>
__host__ __device__ Packet<T>* packets(T* elements) {
  return reinterpret_cast<Packet<T>*>(elements);
}

template <class T>
__host__ __device__ const Packet<T>* packets(const T* elements) {
  return reinterpret_cast<const Packet<T>*>(elements);
}

}  // namespace assay::suite
