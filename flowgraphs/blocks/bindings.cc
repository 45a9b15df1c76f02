// aeromodem._native. Its types are declared for Python in aeromodem/_native.pyi.
#include "blocks/binding_helpers.h"
#include "blocks/channel_block.h"
#include "blocks/frame_sink.h"
#include "blocks/receiver_block.h"
#include "blocks/transmitter_block.h"
#include "dsp/downconverter.h"
#include "dsp/hfdl/pdu.h"
#include "dsp/vectors.h"

namespace aeromodem::blocks {
namespace {

using Array = py::array_t<Sample, py::array::c_style | py::array::forcecast>;

Array to_array(const Samples& samples) { return Array(samples.size(), samples.data()); }

std::span<const Sample> view(const Array& array) {
    return {array.data(), array.data() + array.size()};
}

void bind_modems(py::module_& module) {
    py::class_<Receiver>(module, "Receiver")
        .def("push", [](Receiver& self, const Array& samples) { return self.push(view(samples)); })
        .def("finish", &Receiver::finish);

    py::class_<Waveform, std::shared_ptr<Waveform>>(module, "Modem")
        .def(py::init(&make_waveform))
        .def_property_readonly("symbol_rate_hz", &Waveform::symbol_rate_hz)
        .def_property_readonly("sample_rate_hz", &Waveform::sample_rate_hz)
        .def_property_readonly("noise_bandwidth_hz", &Waveform::noise_bandwidth_hz)
        .def_property_readonly("pulse_tail_s", &pulse_tail_s)
        .def("make_receiver", &Waveform::make_receiver, py::keep_alive<0, 1>())
        .def("symbols", [](const Waveform& self, const Burst& burst) {
            return to_array(self.symbols(burst));
        });

    py::class_<Modulator>(module, "Modulator")
        .def(py::init<const Waveform&, const Burst&, double>(), py::keep_alive<1, 2>())
        .def_property_readonly("remaining", &Modulator::remaining)
        .def("take", [](Modulator& self, std::size_t count) {
            Array samples(std::min(count, self.remaining()));
            self.fill(std::span(samples.mutable_data(), samples.size()));
            return samples;
        });

    py::class_<Downconverter>(module, "Downconverter")
        .def(py::init([](double centre, double cut_off, double kaiser_beta, int half_span,
                         int phases, double step) {
            return Downconverter(centre, low_pass(cut_off, kaiser_beta, half_span, phases), step);
        }))
        .def("push", [](Downconverter& self,
                        const Array& samples) { return to_array(self.push(view(samples))); })
        .def("finish", [](Downconverter& self) { return to_array(self.finish()); });

    module.def("vector_instructions", &vector_instructions);
    module.def("hfdl_parts", [](const Octets& octets) {
        std::vector<std::pair<int, int>> parts;
        for (const auto [begin, end] : hfdl::claimed_parts(octets)) parts.emplace_back(begin, end);
        return parts;
    });
}

void bind_channel(py::module_& module) {
    py::class_<Path>(module, "Path").def(py::init<double, double, double, double, std::uint64_t>());
    py::class_<Fading>(module, "Fading").def(py::init<double, double>());
    py::class_<Scene>(module, "Scene")
        .def(py::init<std::vector<Path>, std::uint64_t, std::optional<double>,
                      std::vector<std::pair<double, double>>, std::optional<Fading>>());
    module.def("scene_start_s", &scene_start_s);
    module.def("propagate",
               [](const Waveform& waveform, const Scene& scene, const std::vector<Array>& arrays) {
                   if (arrays.empty() || arrays.size() != scene.paths.size()) {
                       throw std::invalid_argument("a scene needs one burst for each path");
                   }
                   std::vector<Samples> bursts;
                   for (const Array& array : arrays) {
                       bursts.emplace_back(array.data(), array.data() + array.size());
                   }
                   return to_array(propagate(waveform, scene, bursts));
               });
}

void bind_blocks(py::module_& module) {
    using Modem = std::shared_ptr<Waveform>;
    BlockClass<TransmitterBlock, gr::sync_block>(module, "TransmitterBlock")
        .def(block_init<TransmitterBlock, Modem, double, float>())
        .def("send", &TransmitterBlock::send);
    BlockClass<ChannelBlock>(module, "ChannelBlock")
        .def(block_init<ChannelBlock, Modem>())
        .def("expect", &ChannelBlock::expect);
    BlockClass<ReceiverBlock, gr::sync_block>(module, "ReceiverBlock")
        .def(block_init<ReceiverBlock, Modem, double, double>(), py::arg("modem"),
             py::arg("lag_s") = 0.0, py::arg("pace") = 1.0);
    BlockClass<FrameSink>(module, "FrameSink")
        .def(block_init<FrameSink>())
        .def("wait_for_end", &FrameSink::wait_for_end, WithoutGil())
        .def("take", &FrameSink::take)
        .def("take_last", &FrameSink::take_last);
}

}  // namespace
}  // namespace aeromodem::blocks

PYBIND11_MODULE(_native, module) {
    pybind11::module_::import("gnuradio.gr");  // registers the blocks' base classes
    aeromodem::blocks::bind_modems(module);
    aeromodem::blocks::bind_channel(module);
    aeromodem::blocks::bind_blocks(module);
    aeromodem::blocks::bind_radio_blocks(module);
}
