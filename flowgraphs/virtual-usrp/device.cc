#include "device.h"

#include <SoapySDR/Formats.hpp>
#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "radio.h"

namespace virtual_usrp {
namespace {

using SoapySDR::Kwargs;
using SoapySDR::Range;
using SoapySDR::RangeList;
using SoapySDR::Stream;

constexpr double kUsualClockHz = 32e6;

void require(const Names& names, const std::string& name, const std::string& what) {
    if (std::ranges::count(names, name) == 0) {
        throw std::invalid_argument("it has no " + what + " " + name);
    }
}

std::optional<double> time_if_given(int flags, long long time_ns) {
    return flags & SOAPY_SDR_HAS_TIME ? std::optional(time_ns * 1e-9) : std::nullopt;
}

class Device final : public SoapySDR::Device {
public:
    explicit Device(const Kwargs& arguments)
        : serial_(arguments.at("serial")),
          model_name_(text(arguments, "model", "b210")),
          model_(find_model(model_name_)),
          clock_hz_(model_.master_clock_hz > 0
                        ? model_.master_clock_hz
                        : std::stod(text(arguments, "master_clock_rate", "0"))),
          has_reference_(!arguments.contains("no_reference")),
          cable_(Cable::named(text(arguments, "cable", ""), arguments.contains("stepped"))),
          radio_(model_, cable_, arguments) {
        if (arguments.contains("busy")) throw std::runtime_error("another process holds it");
    }

    ~Device() override {
        const Lock lock = cable_->lock();
        cable_->silence(&radio_);
    }

    std::string getDriverKey() const override { return "aerorig"; }
    std::string getHardwareKey() const override { return "virtual " + model_name_; }
    Kwargs getHardwareInfo() const override { return {{"serial", serial_}, {"name", "virtual"}}; }
    size_t getNumChannels(int) const override { return 1; }

    Names listAntennas(int direction, size_t) const override {
        return direction == SOAPY_SDR_TX ? model_.tx_antennas : model_.rx_antennas;
    }
    void setAntenna(int direction, size_t, const std::string& name) override {
        require(listAntennas(direction, 0), name, "antenna");
        set(direction, &Chain::antenna, name);
    }
    std::string getAntenna(int direction, size_t) const override {
        return get(direction, &Chain::antenna);
    }

    // Like a USRP, it replaces a gain, frequency or rate that it lacks, and says nothing.
    Names listGains(int, size_t) const override { return {"PGA"}; }
    Range getGainRange(int direction, size_t, const std::string&) const override {
        const Gains& gains = direction == SOAPY_SDR_TX ? model_.tx_gains : model_.rx_gains;
        return {0, gains.highest_db, gains.step_db};
    }
    void setGain(int direction, size_t, const std::string& name, double gain_db) override {
        const Range range = getGainRange(direction, 0, name);
        const double stepped_db = range.step() * std::round(gain_db / range.step());
        set(direction, &Chain::gain_db, std::clamp(stepped_db, 0.0, range.maximum()));
    }
    double getGain(int direction, size_t, const std::string&) const override {
        return get(direction, &Chain::gain_db);
    }

    Names listFrequencies(int, size_t) const override { return {"RF", "BB"}; }
    RangeList getFrequencyRange(int, size_t, const std::string& stage) const override {
        if (stage == "RF") return {{model_.lowest_lo_hz, model_.highest_lo_hz}};
        return {{-getMasterClockRate() / 2, getMasterClockRate() / 2}};
    }
    void setFrequency(int direction, size_t, const std::string& stage, double frequency_hz,
                      const Kwargs&) override {
        const Range range = getFrequencyRange(direction, 0, stage).front();
        set(direction, stage == "RF" ? &Chain::lo_hz : &Chain::shift_hz,
            std::clamp(frequency_hz, range.minimum(), range.maximum()));
    }
    double getFrequency(int direction, size_t, const std::string& stage) const override {
        return get(direction, stage == "RF" ? &Chain::lo_hz : &Chain::shift_hz);
    }
    double getBandwidth(int, size_t) const override { return getMasterClockRate(); }
    Names listSensors(int, size_t) const override {
        return model_.highest_lo_hz > 0 ? Names{"lo_locked"} : Names{};
    }
    SoapySDR::ArgInfo getSensorInfo(int, size_t, const std::string& name) const override {
        return getSensorInfo(name);
    }
    std::string readSensor(int, size_t, const std::string&) const override { return "true"; }

    double getMasterClockRate() const override { return clock_hz_ > 0 ? clock_hz_ : kUsualClockHz; }
    RangeList getSampleRateRange(int, size_t) const override {
        return {{coerce_rate_hz(getMasterClockRate(), 1), getMasterClockRate()}};
    }
    void setSampleRate(int direction, size_t, double rate_hz) override {
        set(direction, &Chain::rate_hz,
            clock_hz_ > 0 ? coerce_rate_hz(clock_hz_, rate_hz) : rate_hz);
    }
    double getSampleRate(int direction, size_t) const override {
        return get(direction, &Chain::rate_hz);
    }

    Names listSensors() const override { return {"ref_locked"}; }
    SoapySDR::ArgInfo getSensorInfo(const std::string& name) const override {
        SoapySDR::ArgInfo sensor;
        sensor.key = sensor.name = name;
        sensor.type = SoapySDR::ArgInfo::BOOL;
        return sensor;
    }
    std::string readSensor(const std::string&) const override {
        return has_reference_ ? "true" : "false";
    }

    Names listClockSources() const override { return model_.clock_sources; }
    Names listTimeSources() const override { return model_.time_sources; }
    std::string getClockSource() const override {
        const Lock lock = cable_->lock();
        return radio_.external_clock ? "external" : "internal";
    }
    void setClockSource(const std::string& source) override {
        require(model_.clock_sources, source, "clock source");
        const Lock lock = cable_->lock();
        radio_.external_clock = source != "internal";
    }
    void setTimeSource(const std::string& source) override {
        require(model_.time_sources, source, "time source");
        const Lock lock = cable_->lock();
        radio_.external_pps = source != "internal" && source != "none";
    }
    long long getHardwareTime(const std::string& what) const override {
        const Lock lock = cable_->lock();
        return std::llround(1e9 * (what == "PPS" ? radio_.time_at_last_pps_s() : radio_.time_s()));
    }
    void setHardwareTime(long long time_ns, const std::string& what) override {
        const Lock lock = cable_->lock();
        if (what == "PPS") radio_.set_time_at_next_pps(time_ns * 1e-9);
        if (what.empty()) radio_.set_time(time_ns * 1e-9);
    }

    // A stream's handle is the address of its chain.
    Stream* setupStream(int direction, const std::string& format, const std::vector<size_t>&,
                        const Kwargs&) override {
        if (format != SOAPY_SDR_CF32) throw std::invalid_argument("it streams only fc32");
        const Lock lock = cable_->lock();
        if (direction == SOAPY_SDR_TX && model_.on_usb()) radio_.calibrate_transmitter();
        return reinterpret_cast<Stream*>(&chain(direction));
    }
    size_t getStreamMTU(Stream*) const override { return radio_.packet_samples(); }
    int activateStream(Stream* stream, int flags, long long time_ns, size_t) override {
        const Lock lock = cable_->lock();
        if (receives(stream)) radio_.start_receiving(time_if_given(flags, time_ns));
        return 0;
    }
    int deactivateStream(Stream* stream, int, long long) override {
        const Lock lock = cable_->lock();
        if (!receives(stream)) return 0;
        // As a B2xx's driver does. gr-uhd calls this in a destructor, so the process aborts.
        if (radio_.vanished()) throw std::runtime_error("usb tx4 submit failed: no device");
        radio_.stop_receiving();
        return 0;
    }
    int readStream(Stream*, void* const* buffers, size_t count, int& flags, long long& time_ns,
                   long timeout_us) override {
        Lock lock = cable_->lock();
        if (radio_.vanished()) throw std::runtime_error("usb rx6 transfer status: no device");
        double time_s = 0;
        const int read =
            radio_.read(lock, {static_cast<Sample*>(buffers[0]), count}, time_s, timeout_us * 1e-6);
        flags = SOAPY_SDR_HAS_TIME;
        time_ns = std::llround(time_s * 1e9);
        return read;
    }
    int writeStream(Stream*, const void* const* buffers, size_t count, int& flags,
                    long long time_ns, long timeout_us) override {
        Lock lock = cable_->lock();
        if (!radio_.await_room(lock, timeout_us * 1e-6)) return SOAPY_SDR_TIMEOUT;
        radio_.write({static_cast<const Sample*>(buffers[0]), count}, time_if_given(flags, time_ns),
                     flags & SOAPY_SDR_END_BURST);
        return static_cast<int>(count);
    }
    int readStreamStatus(Stream*, size_t& channels, int& flags, long long& time_ns,
                         long timeout_us) override {
        Lock lock = cable_->lock();
        double time_s = 0;
        const int code = radio_.read_status(lock, time_s, timeout_us * 1e-6);
        channels = 1;
        flags = SOAPY_SDR_HAS_TIME | (code == 0 ? SOAPY_SDR_END_BURST : 0);
        time_ns = std::llround(time_s * 1e9);
        return code;
    }

private:
    Chain& chain(int direction) const { return direction == SOAPY_SDR_TX ? radio_.tx : radio_.rx; }
    bool receives(Stream* stream) const { return reinterpret_cast<Chain*>(stream) == &radio_.rx; }

    template <typename Value>
    Value get(int direction, Value Chain::* setting) const {
        const Lock lock = cable_->lock();
        return chain(direction).*setting;
    }

    template <typename Value>
    void set(int direction, Value Chain::* setting, const Value& value) {
        const Lock lock = cable_->lock();
        chain(direction).*setting = value;
    }

    const std::string serial_;
    const std::string model_name_;
    const Model model_;
    const double clock_hz_;
    const bool has_reference_;
    const std::shared_ptr<Cable> cable_;
    mutable Radio radio_;
};

}  // namespace

SoapySDR::Device* make_device(const Kwargs& arguments) { return new Device(arguments); }

}  // namespace virtual_usrp
