// aeromodem._native. Its types are declared for Python in aeromodem/_native.pyi.
#include <gnuradio/constants.h>

#include "blocks/binding_helpers.h"
#include "blocks/loopback.h"
#include "dsp/downconverter.h"
#include "dsp/hfdl/pdu.h"
#include "dsp/integers.h"
#include "dsp/vectors.h"

namespace aeromodem::blocks {
namespace {

using Array = py::array_t<Sample, py::array::c_style | py::array::forcecast>;

// The array takes the samples over, without a copy.
Array to_array(Samples samples) {
    auto* kept = new Samples(std::move(samples));
    const py::capsule owner(kept, [](void* gone) { delete static_cast<Samples*>(gone); });
    return Array(kept->size(), kept->data(), owner);
}

std::span<const Sample> view(const Array& array) {
    return {array.data(), array.data() + array.size()};
}

template <typename Integer>
py::array_t<float> floats_of(const py::array_t<Integer, py::array::c_style>& values, float zero,
                             float scale) {
    py::array_t<float> floats(values.size());
    to_floats(std::span(values.data(), values.size()), zero, scale, floats.mutable_data());
    return floats;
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
        .def("symbol_count", &Waveform::symbol_count)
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

    module.def("to_floats", &floats_of<std::int16_t>).def("to_floats", &floats_of<std::uint8_t>);
    module.def("gnuradio_version", &gr::version);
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
    module.def("propagate",
               [](const Waveform& waveform, const Scene& scene, const std::vector<Array>& arrays) {
                   std::vector<std::span<const Sample>> bursts;
                   for (const Array& array : arrays) bursts.push_back(view(array));
                   Channel channel(waveform, scene);
                   const double start_s = channel.start_s();
                   return std::pair(start_s, to_array(std::move(channel).propagate(bursts)));
               });
    py::class_<Loopback>(module, "Loopback")
        .def(py::init<std::shared_ptr<Waveform>>())
        .def("carry", &Loopback::carry, WithoutGil());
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
}

// The blocks' base classes come from gnuradio.gr, which takes longer to import than all else that a
// handshake in loopback needs. So the blocks are bound when a name is first missed.
py::object find_among_blocks(const std::string& name) {
    py::module_ module = py::module_::import("aeromodem._native");
    if (name.starts_with("_")) throw py::attribute_error(name);
    py::module_::import("gnuradio.gr");
    if (py::hasattr(module, "__getattr__")) {  // or another thread came first, during the import
        py::delattr(module, "__getattr__");
        bind_blocks(module);
        bind_radio_blocks(module);
    }
    return module.attr(name.c_str());
}

}  // namespace
}  // namespace aeromodem::blocks

PYBIND11_MODULE(_native, module) {
    pybind11::module_::import("gnuradio");  // so that an environment without it is named at once
    aeromodem::blocks::bind_modems(module);
    aeromodem::blocks::bind_channel(module);
    module.def("__getattr__", &aeromodem::blocks::find_among_blocks);
}
