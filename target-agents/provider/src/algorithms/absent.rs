//! Algorithms that people ask for and that aren't here.

use serde::Serialize;

/// Why there is no algorithm whose name starts with `name`. It applies only to names that
/// [`find`](super::find) doesn't know, since some prefixes also start names that it does.
#[derive(Debug, Serialize)]
pub struct Absent {
    pub name: &'static str,
    pub reason: &'static str,
}

const SABER: &str = "NIST did not select Saber, and liboqs has removed it. ML-KEM is the closest.";
const SIKE: &str = "Castryck and Decru broke SIDH and SIKE in 2022, and liboqs has removed them.";
const RING_LWE: &str = "liboqs has removed the early ring-LWE exchanges. ML-KEM succeeds them.";
const RAINBOW: &str = "Beullens broke Rainbow in 2022, and liboqs has removed it. MAYO-1 and OV-Is-pkc are the closest.";
const UOV: &str = "One set of UOV is built: OV-Is-pkc.";

const HQC_2025: &str = "HQC-1, HQC-3 and HQC-5 are the version of August 2025, which liboqs 0.13 lacks. \
    HQC-128, HQC-192 and HQC-256 are that of April 2023: their sizes and code points differ, and the two don't interoperate.";
const AFTER_0_13: &str = "liboqs added it after 0.13, the version that the agent is built on.";

const fn entry(name: &'static str, reason: &'static str) -> Absent {
    Absent { name, reason }
}

const ABSENT: &[Absent] = &[
    entry("Saber", SABER),
    entry("LightSaber", SABER),
    entry("FireSaber", SABER),
    entry("SIKE", SIKE),
    entry("SIDH", SIKE),
    entry(
        "NTRU",
        "NIST did not select NTRU, and liboqs 0.13 lacks it. Of NTRU Prime it has sntrup761.",
    ),
    entry("sntrup", "Of NTRU Prime, liboqs 0.13 has only sntrup761."),
    entry("HQC-1", HQC_2025),
    entry("HQC-3", HQC_2025),
    entry("HQC-5", HQC_2025),
    entry("NewHope", RING_LWE),
    entry("RLWE", RING_LWE),
    entry(
        "Kyber90s",
        "liboqs has removed Kyber's 90s variants, which NIST did not standardise.",
    ),
    entry("Rainbow", RAINBOW),
    entry(
        "TTS",
        "TTS is a form of Rainbow, which Beullens broke in 2022. MAYO-1 and OV-Is-pkc are the closest.",
    ),
    entry(
        "Picnic",
        "NIST did not select Picnic, and liboqs has removed it.",
    ),
    entry(
        "GeMSS",
        "Tao, Petzoldt and Ding's key recovery weakened GeMSS, NIST did not select it, and liboqs lacks it.",
    ),
    entry(
        "SPHINCS",
        "liboqs 0.13 has no robust or Haraka sets. It has SPHINCS+-{SHA2,SHAKE}-{128,192,256}{f,s}-simple.",
    ),
    entry(
        "SLH-DSA",
        "SLH-DSA has no pre-hash sets or hybrids here. It has SLH-DSA-{SHA2,SHAKE}-{128,192,256}{f,s}.",
    ),
    entry(
        "FN-DSA",
        "liboqs 0.13 has only its predecessor: Falcon-512 and Falcon-1024.",
    ),
    entry(
        "Falcon-padded",
        "Only Falcon's compressed signatures are built: Falcon-512 and Falcon-1024.",
    ),
    entry("SNOVA", AFTER_0_13),
    entry("MQOM", AFTER_0_13),
    entry("MAYO", "One set of MAYO is built: MAYO-1."),
    entry("OV", UOV),
    entry("UOV", UOV),
    entry(
        "CROSS",
        "liboqs has CROSS, but the agent's build leaves it out.",
    ),
];

pub fn absent() -> &'static [Absent] {
    ABSENT
}
