// What binding any block to Python takes.
#pragma once

#include <gnuradio/block.h>

#include "blocks/casters.h"

namespace aeromodem::blocks {

namespace py = pybind11;

using WithoutGil = py::call_guard<py::gil_scoped_release>;

template <typename Block, typename... Bases>
using BlockClass = py::class_<Block, Bases..., gr::block, gr::basic_block, std::shared_ptr<Block>>;

template <typename Block, typename... Arguments>
auto block_init() {
    return py::init([](Arguments... arguments) {
        return gnuradio::make_block_sptr<Block>(std::move(arguments)...);
    });
}

void bind_radio_blocks(py::module_& module);

}  // namespace aeromodem::blocks
