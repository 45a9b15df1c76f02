// The blocks of aeromodem._native that only a radio's flowgraph uses.
#include "blocks/binding_helpers.h"
#include "blocks/burst_framer.h"
#include "blocks/carrier_sense.h"
#include "blocks/half_duplex.h"
#include "blocks/radio_sink.h"

namespace aeromodem::blocks {

void bind_radio_blocks(py::module_& module) {
    BlockClass<BurstFramer>(module, "BurstFramer")
        .def(block_init<BurstFramer, double, double, double, long>())
        .def("expect", [](BurstFramer& self, double tx_time_s, double offset_s, long samples,
                          float gain) { self.expect({tx_time_s, offset_s, samples, gain}); });
    BlockClass<HalfDuplex, gr::sync_block>(module, "HalfDuplex")
        .def(block_init<HalfDuplex, double>())
        .def("blank", &HalfDuplex::blank)
        .def("origin_s", &HalfDuplex::origin_s)
        .def("take_peak", &HalfDuplex::take_peak);
    BlockClass<CarrierSense, gr::sync_block>(module, "CarrierSense")
        .def(block_init<CarrierSense, double, int>())
        .def("set_threshold", &CarrierSense::set_threshold)
        .def("take_mean_power", &CarrierSense::take_mean_power);
    BlockClass<RadioSink>(module, "RadioSink")
        .def(block_init<RadioSink>())
        .def("descriptor", &RadioSink::descriptor)
        .def("wait", &RadioSink::wait, WithoutGil())
        .def("take", [](RadioSink& self) {
            const News news = self.take();
            return py::make_tuple(news.frames, news.events, news.samples, news.bursts_left);
        });
}

}  // namespace aeromodem::blocks
