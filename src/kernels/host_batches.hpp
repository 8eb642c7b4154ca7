#pragma once

#include <vector>

#include "kernels/batches.hpp"
#include "kernels/host/host_copy.hpp"
#include "kernels/host/thread_pool.hpp"

namespace gridloom::kernels {

class HostBatches final : public Batches {
 public:
  HostBatches(const std::vector<Batch>& batches, Stores stores, ThreadPool& pool) : pool_(pool) {
    for (const Batch& batch : batches) {
      std::vector<HostCopy>& copies = batches_.emplace_back();
      for (const Shape& shape : batch) copies.emplace_back(shape, stores);
    }
  }

  void run(std::size_t index, std::span<const Buffers> fields, Stream /*stream*/) const override {
    for (const Buffers& field : fields) {
      for (const HostCopy& copy : batches_[index]) copy.run(field.from, field.to, &pool_);
    }
  }

 private:
  std::vector<std::vector<HostCopy>> batches_;
  ThreadPool& pool_;
};

}  // namespace gridloom::kernels
