//! The names that an algorithm goes by.

use std::collections::BTreeMap;

use super::definition::Definition;

/// What the 2023 thesis by Hamel calls a set that liboqs no longer has, and what runs in its place.
const SUBSTITUTES: [(&str, &str); 4] = [
    ("SPHINCS+", "SPHINCS+-SHA2-128f-simple"),
    ("SPHINCS+-SHA256-128f-robust", "SPHINCS+-SHA2-128f-simple"),
    ("SPHINCS+-SHA256-192f-robust", "SPHINCS+-SHA2-192f-simple"),
    ("SPHINCS+-SHA256-256f-robust", "SPHINCS+-SHA2-256f-simple"),
];

/// Other usual names, by canonical name.
const SYNONYMS: [(&str, &str); 4] = [
    ("P-256", "prime256v1"),
    ("ffdhe2048", "DHE"),
    ("RSA-2048", "RSA"),
    ("RSA-PSS-2048", "RSA-PSS"),
];

/// Two spellings name the same algorithm when they fold to the same text.
pub fn fold(name: &str) -> String {
    name.replace(['-', '_'], "").to_lowercase()
}

impl Definition {
    pub fn canonical_name(&self) -> String {
        self.name.map_or_else(
            || self.name_with(self.set.unwrap_or_default()),
            str::to_owned,
        )
    }

    /// libssl's name for it. New ones follow oqs-provider's; libssl would misread a `+`.
    pub fn libssl_name(&self) -> String {
        self.tls_name.map_or_else(
            || {
                self.canonical_name()
                    .replace("FrodoKEM", "frodo")
                    .replace(['-', '+'], "")
                    .to_lowercase()
            },
            str::to_owned,
        )
    }

    /// The other names that differ from the canonical one even when folded.
    pub fn aliases(&self) -> Vec<String> {
        let name = self.canonical_name();
        let synonyms = SYNONYMS
            .iter()
            .filter(|(of, _)| *of == name)
            .map(|(_, synonym)| synonym.to_string());
        let mut aliases: Vec<String> = synonyms.collect();
        // RSA's sizes share a signature scheme, whose name stands for the smallest.
        let scheme = Some(self.libssl_name())
            .filter(|_| self.classical.is_none_or(|each| each == each.at_most(2048)));
        let by_set = self.set.map(|set| self.name_with(set));
        for alias in scheme.into_iter().chain(by_set) {
            if fold(&alias) != fold(&name) {
                aliases.push(alias);
            }
        }
        aliases.extend(self.later_names());
        aliases
    }

    /// What liboqs 0.16 and its oqs-provider call this same algorithm.
    fn later_names(&self) -> Vec<String> {
        let name = self.canonical_name();
        if name.contains("FrodoKEM") {
            vec![
                name.replace("FrodoKEM", "eFrodoKEM"),
                self.libssl_name().replace("frodo", "efrodo"),
            ]
        } else if name.starts_with("SLH-DSA") {
            vec![name.replace("SLH-DSA", "SLH-DSA-PURE")]
        } else {
            Vec::new()
        }
    }

    /// The names of other algorithms that this one stands in for, each with the label to show.
    pub fn substitute_aliases(&self) -> BTreeMap<String, String> {
        SUBSTITUTES
            .iter()
            .filter(|(_, set)| self.set == Some(set))
            .map(|(alias, set)| {
                let label = format!(
                    "substitute: liboqs no longer has the robust sets that the thesis used, so {set} runs instead"
                );
                (self.name_with(alias), label)
            })
            .collect()
    }

    fn name_with(&self, set: &str) -> String {
        match self.classical {
            Some(curve) => format!("{}_{set}", curve.label()),
            None => set.to_owned(),
        }
    }
}
