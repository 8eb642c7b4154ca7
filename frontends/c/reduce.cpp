#include <gridloom/reduce.hpp>

#include "field_lists.hpp"
#include "handles.hpp"
#include "options.hpp"

using namespace gridloom;
using namespace gridloom::c;

struct gridloom_reduce {
  using Object = detail::UntypedReduce;
};

gridloom_status gridloom_reduce_create(const gridloom_context* context,
                                       const gridloom_layout* layout, int type, int op,
                                       const gridloom_reduce_options* options,
                                       gridloom_reduce** reduce) {
  ElementType element{};
  ReduceOp operation{};
  ReduceOptions settings;
  const auto check = [&] {
    prepare("reduce", reduce);
    element = to_element_type(type);
    operation = to_enum("op", op, ReduceOp::max);
    settings.axes = unskipped(read("options", options).skip, object_of("layout", layout).axes());
  };
  return collective(__func__, context, check, [&] {
    create(reduce, object_of("context", context), object_of("layout", layout), element, operation,
           settings);
  });
}

gridloom_status gridloom_reduce_result(const gridloom_reduce* reduce, gridloom_layout** result) {
  return local(__func__, [&] {
    prepare("result", result);
    create(result, object_of("reduce", reduce).result());
  });
}

gridloom_status gridloom_reduce_run(gridloom_reduce* reduce, const void* in, int64_t in_count,
                                    void* out, int64_t out_count, gridloom_stream stream) {
  return guarded(__func__, [&] {
    detail::UntypedReduce& it = object_of("reduce", reduce);
    const Stream order = Stream::from_handle(stream);
    const auto check = [&] {
      require_at_least("in_count", in_count, 0);
      require_at_least("out_count", out_count, 0);
    };
    check_call(check, [&](const Error& reason) { it.refuse_call(reason, order); });
    it.run_field({in, static_cast<std::size_t>(in_count)},
                 {out, static_cast<std::size_t>(out_count)}, order);
  });
}

gridloom_status gridloom_reduce_value(gridloom_reduce* reduce, const void* in, int64_t in_count,
                                      void* value, gridloom_stream stream) {
  return guarded(__func__, [&] {
    detail::UntypedReduce& it = object_of("reduce", reduce);
    const Stream order = Stream::from_handle(stream);
    const auto check = [&] {
      require_at_least("in_count", in_count, 0);
      if (value == nullptr) refuse("value is null");
    };
    check_call(check, [&](const Error& reason) { it.refuse_call(reason, order); });
    it.fetch({in, static_cast<std::size_t>(in_count)}, value, order);
  });
}

void gridloom_reduce_destroy(gridloom_reduce* reduce) { destroy(reduce); }
