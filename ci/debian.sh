# Sourced by the scripts that install Debian's packages.

# release: prints the code name of this system, if it is a Debian that Aerorig supports.
release() (
    source /etc/os-release && [[ $ID == debian && ${VERSION_CODENAME-} =~ ^(bookworm|trixie)$ ]] &&
        echo "$VERSION_CODENAME"
)

# packages: prints the names in a list on standard input, without its comments.
packages() { sed -E '/^(#|$)/d'; }

# not_installed: prints those of the packages on standard input that aren't installed.
not_installed() {
    local package
    packages | while read -r package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            echo "$package"
    done
}

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

# Set-up's steps run side by side, and only one may update apt's lists. ci/check-system does that for them.
update_lists() { [[ ${APT_LISTS_ARE_NEW-} ]] || as_root apt-get update --quiet=2; }

# mirrors RELEASE: prints "URI SUITE main" for that release and for its security updates, on the
# mirrors that this PC's apt uses.
mirrors() {
    local here
    here=$(release) || { echo "This needs the package mirrors of a Debian 12 or 13 PC." >&2 && return 1; }
    # shellcheck disable=SC2016
    apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' \
        'Identifier: Packages' | sed -nE "s/ ($here|stable|oldstable)(-security)? main$/ $1\2 main/p" |
        sort -u | grep . || { echo "apt has no mirror of Debian." >&2 && return 1; }
}

least_rust() { sed -n 's/^rust-version = "\(.*\)"/\1/p' "$(dirname "${BASH_SOURCE[0]}")/../target-agents/Cargo.toml"; }

# has_rust: whether the Rust on the path is new enough, and whole.
has_rust() {
    local version
    version=$(rustc --version 2>/dev/null) && version=$(cut -d ' ' -f 2 <<<"$version") &&
        printf '%s\n' "$(least_rust)" "$version" | sort --check=quiet --version-sort &&
        cargo clippy --version &>/dev/null && cargo fmt --version &>/dev/null
}
