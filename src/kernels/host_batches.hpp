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
      std::vector<Copy>& copies = batches_.emplace_back();
      for (const Shape& shape : batch) copies.push_back({{shape, stores}, shape.field});
    }
  }

  void run(std::size_t index, std::span<const Buffers> fields, Stream /*stream*/) const override {
    for_each_field(batches_[index], fields, [&](const Copy& copy, const Buffers& field) {
      copy.planned.run(field.from, field.to, &pool_);
    });
  }

 private:
  struct Copy {
    HostCopy planned;
    int field;
  };

  std::vector<std::vector<Copy>> batches_;
  ThreadPool& pool_;
};

}  // namespace gridloom::kernels
