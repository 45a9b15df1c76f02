//! The authenticated KEM: a DHKEM alone, or combined with ML-KEM and perhaps ML-DSA.

mod stored;

use aerorig_liboqs::random::with_stream;
use aerorig_liboqs::{Kem, Secret, Signer};
use hpke::rand_core::{Rng, SeedableRng};
use shake::Shake256;
use shake::digest::{ExtendableOutput, Update, XofReader};

use crate::dhkem::{Curve, SecretKey};
use crate::schedule::SHARED_SECRET_BYTES;
use crate::suite::Combiner;
use crate::{Invalid, Mode, Random, Suite};

const FIRST_STAGE: &[u8] = &[0x00];
const SECOND_STAGE: &[u8] = &[0x01];
/// Of `ki`, and of `kc`.
const STAGE_KEY_BYTES: usize = 32;

pub struct KeyPair {
    /// Its parts in the order classical, KEM, signature.
    public: Vec<u8>,
    classical: SecretKey,
    decapsulation: Secret,
    signing: Secret,
}

impl KeyPair {
    pub fn public(&self) -> &[u8] {
        &self.public
    }
}

pub struct Akem {
    curve: Curve,
    hybrid: Option<Hybrid>,
}

struct Hybrid {
    label: String,
    kem: Kem,
    signer: Option<Signer>,
    combiner: Combiner,
}

/// The classical, KEM and signature parts of a key or an encapsulation. An absent one is empty.
type Parts<'a> = [&'a [u8]; 3];

/// What the combiner hashes, under the names that `docs/design/partition.md` uses.
struct Transcript<'a> {
    k1: &'a [u8],
    k2: &'a [u8],
    ct1: &'a [u8],
    ct2: &'a [u8],
    /// Empty in base mode.
    pk_s1: &'a [u8],
    pk_r1: &'a [u8],
}

impl Akem {
    pub fn new(suite: &Suite, mode: Mode) -> Self {
        let hybrid = suite.hybrid.as_ref().map(|hybrid| Hybrid {
            label: suite.label(mode),
            kem: (hybrid.kem)().expect("liboqs is built with ML-KEM"),
            signer: (hybrid.signer).map(|new| new().expect("liboqs is built with ML-DSA")),
            combiner: hybrid.combiner,
        });
        let curve = suite.curve;
        Self { curve, hybrid }
    }

    pub fn encapsulation_bytes(&self) -> usize {
        self.encapsulation_sizes().iter().sum()
    }

    pub fn generate(&self, random: &mut Random) -> Result<KeyPair, Invalid> {
        let (classical, mut public) = self.curve.generate(random)?;
        let (mut decapsulation, mut signing) = Default::default();
        if let Some(hybrid) = &self.hybrid {
            let pair = drawing_from(random, || hybrid.kem.generate())?;
            public.extend(pair.public);
            decapsulation = pair.secret;
            if let Some(signer) = &hybrid.signer {
                let pair = drawing_from(random, || signer.generate())?;
                public.extend(pair.public);
                signing = pair.secret;
            }
        }
        Ok(KeyPair {
            public,
            classical,
            decapsulation,
            signing,
        })
    }

    /// Returns the shared secret and the encapsulation. There is a sender in auth mode alone.
    pub fn encapsulate(
        &self,
        sender: Option<&KeyPair>,
        recipient: &[u8],
        random: &mut Random,
    ) -> Result<(Secret, Vec<u8>), Invalid> {
        let [pk_r1, pk_r2, _] = split(recipient, self.key_sizes())?;
        let classical = sender.map(|own| &own.classical);
        let (k1, ct1) = self.curve.encapsulate(classical, pk_r1, random)?;
        let Some(hybrid) = &self.hybrid else {
            return Ok((k1, ct1));
        };
        let mut ct2 = vec![0; hybrid.kem.ciphertext_bytes()];
        let mut k2 = zeros(hybrid.kem.shared_secret_bytes());
        drawing_from(random, || hybrid.kem.encapsulate(pk_r2, &mut ct2, &mut k2))?;
        let transcript = Transcript {
            k1: &k1,
            k2: &k2,
            ct1: &ct1,
            ct2: &ct2,
            pk_s1: sender.map_or(&[], |own| self.classical_public(own)),
            pk_r1,
        };
        let Some(signer) = &hybrid.signer else {
            let shared = hybrid.combine(&[], &transcript, SHARED_SECRET_BYTES);
            return Ok((shared, [ct1, ct2].concat()));
        };
        let mut sig_ct = vec![0; signer.longest_signature_bytes()];
        let [ki, kc, pad] = hybrid.first_stage(&transcript, sig_ct.len());
        if let Some(own) = sender {
            drawing_from(random, || signer.sign(&own.signing, &kc, &mut sig_ct))?;
        }
        xor(&mut sig_ct, &pad);
        let shared = hybrid.second_stage(&ki, &sig_ct);
        Ok((shared, [ct1, ct2, sig_ct].concat()))
    }

    pub fn decapsulate(
        &self,
        own: &KeyPair,
        sender: Option<&[u8]>,
        encapsulation: &[u8],
    ) -> Result<Secret, Invalid> {
        let sender = sender.map(|key| split(key, self.key_sizes())).transpose()?;
        let pk_s1 = sender.map(|[classical, ..]| classical);
        let [ct1, ct2, sig_ct] = split(encapsulation, self.encapsulation_sizes())?;
        let k1 = own.classical.decapsulate(pk_s1, ct1)?;
        let Some(hybrid) = &self.hybrid else {
            return Ok(k1);
        };
        let mut k2 = zeros(hybrid.kem.shared_secret_bytes());
        hybrid.kem.decapsulate(&own.decapsulation, ct2, &mut k2)?;
        let transcript = Transcript {
            k1: &k1,
            k2: &k2,
            ct1,
            ct2,
            pk_s1: pk_s1.unwrap_or_default(),
            pk_r1: self.classical_public(own),
        };
        let Some(signer) = &hybrid.signer else {
            return Ok(hybrid.combine(&[], &transcript, SHARED_SECRET_BYTES));
        };
        let [ki, kc, mut signature] = hybrid.first_stage(&transcript, sig_ct.len());
        if let Some([.., pk_s3]) = sender {
            xor(&mut signature, sig_ct);
            signer.verify(pk_s3, &kc, &signature)?;
        }
        Ok(hybrid.second_stage(&ki, sig_ct))
    }

    fn classical_public<'a>(&self, pair: &'a KeyPair) -> &'a [u8] {
        &pair.public[..self.curve.point_bytes()]
    }

    fn key_sizes(&self) -> [usize; 3] {
        self.sizes(Kem::public_key_bytes, Signer::public_key_bytes)
    }

    fn encapsulation_sizes(&self) -> [usize; 3] {
        self.sizes(Kem::ciphertext_bytes, Signer::longest_signature_bytes)
    }

    fn sizes(&self, of_kem: fn(&Kem) -> usize, of_signer: fn(&Signer) -> usize) -> [usize; 3] {
        let hybrid = self.hybrid.as_ref();
        let signer = hybrid.and_then(|hybrid| hybrid.signer.as_ref());
        [
            self.curve.point_bytes(),
            hybrid.map_or(0, |hybrid| of_kem(&hybrid.kem)),
            signer.map_or(0, of_signer),
        ]
    }
}

impl Hybrid {
    /// `SHAKE256(D ‖ stage ‖ M)`.
    fn combine(&self, stage: &[u8], m: &Transcript, length: usize) -> Secret {
        let ct2 = match self.combiner {
            Combiner::Short => &[],
            Combiner::Full => m.ct2,
        };
        self.shake(&[stage, m.k1, m.k2, m.ct1, ct2, m.pk_s1, m.pk_r1], length)
    }

    /// Returns `ki`, `kc` and the pad that hides the signature.
    fn first_stage(&self, transcript: &Transcript, pad_bytes: usize) -> [Secret; 3] {
        let output = self.combine(FIRST_STAGE, transcript, 2 * STAGE_KEY_BYTES + pad_bytes);
        let (ki, rest) = output.split_at(STAGE_KEY_BYTES);
        let (kc, pad) = rest.split_at(STAGE_KEY_BYTES);
        [ki, kc, pad].map(|part| part.to_vec().into())
    }

    fn second_stage(&self, ki: &[u8], sig_ct: &[u8]) -> Secret {
        self.shake(&[SECOND_STAGE, ki, sig_ct], SHARED_SECRET_BYTES)
    }

    fn shake(&self, inputs: &[&[u8]], length: usize) -> Secret {
        let mut shake = Shake256::default().chain(&self.label);
        inputs.iter().for_each(|input| shake.update(input));
        let mut output = zeros(length);
        shake.finalize_xof().read(&mut output);
        output
    }
}

fn split(bytes: &[u8], sizes: [usize; 3]) -> Result<Parts<'_>, Invalid> {
    if bytes.len() != sizes.iter().sum::<usize>() {
        return Err(Invalid);
    }
    let (classical, rest) = bytes.split_at(sizes[0]);
    let (kem, signature) = rest.split_at(sizes[1]);
    Ok([classical, kem, signature])
}

/// Runs `work` while liboqs draws from a stream that `random` has keyed.
fn drawing_from<T>(random: &mut Random, work: impl FnOnce() -> T) -> T {
    let mut stream = Random::from_rng(random);
    with_stream(Box::new(move |bytes| stream.fill_bytes(bytes)), work)
}

fn zeros(length: usize) -> Secret {
    Secret::new(vec![0; length])
}

fn xor(bytes: &mut [u8], pad: &[u8]) {
    bytes
        .iter_mut()
        .zip(pad)
        .for_each(|(byte, pad)| *byte ^= pad);
}
