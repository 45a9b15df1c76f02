// Reads and makes the dataclasses of aeromodem.bursts, so that Python sees no second set of types.
#pragma once

#include <pybind11/complex.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <string_view>

#include "dsp/types.h"

namespace pybind11::detail {

template <>
struct type_caster<aeromodem::Burst> {
    PYBIND11_TYPE_CASTER(aeromodem::Burst, const_name("Burst"));

    bool load(handle burst, bool) {
        for (const handle frame : burst.attr("frames")) {
            const auto octets = frame.cast<std::string_view>();
            const auto* first = reinterpret_cast<const std::uint8_t*>(octets.data());
            value.frames.emplace_back(first, first + octets.size());
        }
        value.bit_rate = burst.attr("bit_rate").cast<std::optional<int>>();
        value.slots = burst.attr("slots").cast<std::optional<int>>();
        return true;
    }
};

template <>
struct type_caster<aeromodem::Frame> {
    PYBIND11_TYPE_CASTER(aeromodem::Frame, const_name("Frame"));

    static handle cast(const aeromodem::Frame& frame, return_value_policy, handle) {
        const bytes data(reinterpret_cast<const char*>(frame.data.data()), frame.data.size());
        static handle type;  // the interpreter's lock guards it
        if (!type) type = object(module_::import("aeromodem.bursts").attr("Frame")).release();
        return type(data, frame.time_s, frame.snr_db, frame.carrier_offset_hz, frame.corrections,
                    frame.bit_rate, frame.slots, frame.intact)
            .release();
    }
};

}  // namespace pybind11::detail
