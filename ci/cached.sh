# Sourced by the scripts that keep C builds in the cache.

shopt -s inherit_errexit

# cached NAME COMMAND...: prints a folder of the cache, named after NAME and a hash of standard input.
# If it is new, COMMAND fills it, and is given it as its last argument.
cached() {
    local cache="${XDG_CACHE_HOME:-$HOME/.cache}/aerorig" inputs folder
    mkdir -p "$cache"
    inputs=$(sha256sum)
    folder="$cache/$1-${inputs:0:16}"
    (
        flock 9
        if [[ ! -d $folder ]]; then
            echo "==> Building $1, once" >&2
            rm -rf "$folder.unfinished"
            mkdir "$folder.unfinished"
            "${@:2}" "$folder.unfinished" >&2
            mv "$folder.unfinished" "$folder"
        fi
    ) 9> "$folder.lock"
    echo "$folder"
}
