#!/bin/sh
# A lab's nightly run on real radios. From cron, in the checkout that holds the lab's own files:
#   30 1 * * *  cd "$HOME/verification" && ./nightly-lab.sh lab.toml "$HOME/keys/lab" "$HOME/evidence"
# Further arguments go to `aerorig run`, in place of the usual suites on radios.
# It exits with the run's code or, if the run passed, with 1 on a regression.
set -eu

bench=$1 key=$2 archive=$3
shift 3
[ $# -gt 0 ] || set -- regression security faults
bundle=$archive/$(date -u +%Y%m%d-%H%M%S)

# A radio that is unplugged must stop the run, not turn it into a simulation.
status=0
aerorig run --bench "$bench" --require-hardware --retries 1 --sign-key "$key" --out "$bundle" "$@" ||
    status=$?
[ -d "$bundle" ] || exit "$status"
aerorig verify "$bundle" --key "$key.pub" || [ "$status" -ne 0 ] || status=3

# These two suites use no radio, so they have a bundle of their own.
aerorig run policy protocol --bench "$bench" --sign-key "$key" --out "$bundle-conformance" ||
    { code=$?; [ "$status" -ne 0 ] || status=$code; }

# The baseline is the first run that passed. Point the link at a later bundle once you accept it:
# against last night's run, a slow drift would never show.
if [ -e "$archive/baseline" ]; then
    aerorig compare "$archive/baseline" "$bundle" || [ "$status" -ne 0 ] || status=1
elif [ "$status" -eq 0 ]; then
    ln -s "$(basename "$bundle")" "$archive/baseline"
fi
exit "$status"
