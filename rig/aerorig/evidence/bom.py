"""The bench and the algorithms that a run used, as a CycloneDX 1.6 bill of materials."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from cyclonedx.model import HashAlgorithm, HashType, Property, XsUri, crypto
from cyclonedx.model.bom import Bom
from cyclonedx.model.component import (
    Component,
    ComponentType,
    Diff,
    Patch,
    PatchClassification,
    Pedigree,
)
from cyclonedx.output.json import JsonV1Dot6
from packageurl import PackageURL

from aerorig.core.flat import flat
from aerorig.core.ids import SIDES
from aerorig.events.plan import AlgorithmUse
from aerorig.evidence.results import Results

BOM_NAME = "bom.cdx.json"

_NATIVE_LIBRARIES = {
    # Its owner on GitHub, what its release tags start with, and its vendor in the CPE dictionary.
    "openssl": ("openssl", "openssl-", "openssl"),
    "liboqs": ("open-quantum-safe", "", "openquantumsafe"),
    "gnuradio": ("gnuradio", "v", None),
    "uhd": ("ettusresearch", "v", None),
}


def bill_of_materials(results: Results) -> str:
    configuration = results.configuration
    rig = Component(
        name="aerorig",
        version=configuration.libraries["aerorig"],
        type=ComponentType.APPLICATION,
        hashes=_hashes(configuration.rig_sha256),
        properties=_properties(
            {"seed": configuration.seed, "bench": configuration.bench, "host": configuration.host}
            | {
                "origin": {
                    each.of: each.model_dump(exclude={"of"}) for each in configuration.origins
                }
            }
        ),
    )
    parts = [part for bench in results.benches for part in _bench_parts(bench)]
    algorithms = map(_algorithm, results.algorithms)
    bom = Bom(components=[*_software(results), *parts, *algorithms, *_protocols(results)])
    bom.metadata.component, bom.metadata.timestamp = rig, results.started
    for number, component in enumerate([rig, *bom.components]):
        component.bom_ref.value = f"component-{number}"
    bom.register_dependency(rig, bom.components)
    return JsonV1Dot6(bom).output_as_string(indent=1) + "\n"


def _software(results: Results) -> Iterator[Component]:
    for name, version in results.configuration.libraries.items():
        if name != "aerorig":
            purl = PackageURL("pypi", name=name, version=version)
            yield Component(name=name, version=version, type=ComponentType.LIBRARY, purl=purl)
    for each in results.inputs:
        yield Component(name=each.path, type=ComponentType.FILE, hashes=_hashes(each.sha256))


def _bench_parts(bench: Mapping[str, Any]) -> Iterator[Component]:
    targets = {side: bench[side] for side in SIDES if side in bench}
    for side, target in targets.items():
        yield Component(
            name=target.get("program") or "an unknown program",
            version=target.get("agent"),
            type=ComponentType.APPLICATION,
            hashes=_hashes(target.get("sha256")),
            properties=_properties({"side": side, **target}),
        )
        for name, sha256 in target.get("companions", {}).items():
            yield Component(name=name, type=ComponentType.APPLICATION, hashes=_hashes(sha256))
    for part in (bench, *targets.values(), *bench.get("radios", {}).values()):
        for name in filter(part.get, _NATIVE_LIBRARIES):
            yield _native_library(name, part[name], part.get("patches", {}).get(name))
    for link, pair in bench.get("radios", {}).items():
        for end in filter(pair.get, ("aircraft", "ground")):
            facts = _properties({"mode": pair["mode"], **pair[end]})
            yield Component(name=f"{end} {link} radio", type=ComponentType.DEVICE, properties=facts)
    for each in bench.get("link_plugins", {}).values():
        hashes = _hashes(each["sha256"])
        yield Component(name=each["package"], version=each["version"], hashes=hashes)
    if modems := bench.get("modems_sha256"):
        purl = PackageURL("generic", name="aeromodem", qualifiers={"checksum": f"sha256:{modems}"})
        yield Component(
            name="aeromodem", type=ComponentType.LIBRARY, purl=purl, hashes=_hashes(modems)
        )


def _native_library(name: str, version: str, patches: list[str] | None) -> Component:
    """The purl and the CPE name the upstream release, without a packager's suffix."""
    owner, tag_start, vendor = _NATIVE_LIBRARIES[name]
    number = re.search(r"\d+(\.\d+)+", version)
    release = number and number[0]
    return Component(
        name=name,
        version=version,
        type=ComponentType.LIBRARY,
        purl=PackageURL("github", owner, name, release and tag_start + release),
        cpe=vendor and f"cpe:2.3:a:{vendor}:{name}:{release or '*'}:*:*:*:*:*:*:*",
        pedigree=_pedigree(name, patches),
    )


def _pedigree(library: str, patches: list[str] | None) -> Pedigree | None:
    if not patches:
        return None
    files = (XsUri(f"target-agents/patches/{library}/{name}.patch") for name in patches)
    return Pedigree(
        patches=[Patch(type=PatchClassification.UNOFFICIAL, diff=Diff(url=each)) for each in files],
        notes="Each patch's path is in Aerorig's source.",
    )


def _algorithm(use: AlgorithmUse) -> Component:
    primitives = crypto.CryptoPrimitive
    exchange = primitives.KEM if use.post_quantum else primitives.KEY_AGREE
    return Component(
        name=use.name,
        type=ComponentType.CRYPTOGRAPHIC_ASSET,
        properties=_properties({"library": use.library}),
        crypto_properties=crypto.CryptoProperties(
            asset_type=crypto.CryptoAssetType.ALGORITHM,
            oid=use.oid,
            algorithm_properties=crypto.AlgorithmProperties(
                primitive=exchange if use.kind == "kex" else primitives.SIGNATURE,
                nist_quantum_security_level=use.level if use.post_quantum else 0,
            ),
        ),
    )


def _protocols(results: Results) -> Iterator[Component]:
    suites: dict[tuple[str, str], set[str]] = {}
    for result in filter(None, (each.result for each in results.handshakes)):
        protocol = result.get("protocol", "dtls")
        if result[protocol] and result["cipher_suite"]:
            suites.setdefault((protocol, result[protocol]), set()).add(result["cipher_suite"])
    for (protocol, version), names in suites.items():
        yield Component(
            name=f"{protocol.upper()} {version}",
            type=ComponentType.CRYPTOGRAPHIC_ASSET,
            crypto_properties=crypto.CryptoProperties(
                asset_type=crypto.CryptoAssetType.PROTOCOL,
                protocol_properties=crypto.ProtocolProperties(
                    type=crypto.ProtocolPropertiesType.TLS,  # Version 1.6 has no type for DTLS.
                    version=version,
                    cipher_suites=[crypto.ProtocolPropertiesCipherSuite(name=n) for n in names],
                ),
            ),
        )


def _hashes(sha256: str | None) -> list[HashType]:
    return [HashType(alg=HashAlgorithm.SHA_256, content=sha256)] if sha256 else []


def _properties(values: Mapping[str, Any]) -> list[Property]:
    return [Property(name=f"aerorig:{key}", value=str(each)) for key, each in flat(values).items()]
