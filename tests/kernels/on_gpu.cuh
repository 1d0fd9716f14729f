#pragma once

#include <gtest/gtest.h>
#include <thrust/device_vector.h>

#include <vector>

namespace spikevote::testing {

class OnGpu : public ::testing::Test {
 protected:
  void SetUp() override {
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status != cudaSuccess) GTEST_SKIP() << "no GPU: " << cudaGetErrorString(status);
  }
};

template <class T>
std::vector<T> to_host(const thrust::device_vector<T>& values) {
  std::vector<T> copy(values.size());
  thrust::copy(values.begin(), values.end(), copy.begin());
  return copy;
}

}  // namespace spikevote::testing
