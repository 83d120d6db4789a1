#!/bin/sh
# Written by "holdfast init". Pulumi starts this in place of its plugin.
dir=${0%/.holdfast/*}
while :; do
  for bin in FOLDERS; do
    [ -x "$dir/$bin/holdfast" ] && exec "$dir/$bin/holdfast" shim "$0" "$@"
  done
  # uv and Poetry may keep their environment elsewhere.
  env=
  [ -f "$dir/uv.lock" ] && env=$(cd "$dir" && cd "${UV_PROJECT_ENVIRONMENT:-.}" 2>/dev/null && pwd)
  [ -f "$dir/poetry.lock" ] && grep -q '^name = "holdfast-iac"' "$dir/poetry.lock" && env=$(cd "$dir" && poetry env info --path 2>/dev/null)
  [ -n "$env" ] && [ -x "$env/bin/holdfast" ] && exec "$env/bin/holdfast" shim "$0" "$@"
  [ -e "$dir/.git" ] || [ "$dir" = "${dir%/*}" ] && break
  dir=${dir%/*}
done
command -v holdfast >/dev/null && exec holdfast shim "$0" "$@"
# "pulumi install" runs no program, and may be what brings holdfast. So it gets Pulumi's own language host.
cli=$({ tr ' \0' '_ ' <"/proc/$PPID/cmdline" || ps -o args= -p "$PPID"; } 2>/dev/null)
words=$(printf %s " ${cli#*pulumi } " | sed -E 's/ (-C|--cwd|--color|-v|--verbose) [^ ]+//g; s/ -[^ ]*//g')
case "${0##*/}$words" in
  "pulumi-language-${0##*/pulumi-language-} install "*)
    PATH=$PATH:$(dirname "$(readlink -f "$(command -v pulumi)")") exec "${0##*/}" "$@" ;;
esac
missing='This project is guarded by Holdfast, and the holdfast command is not installed. To get it, see https://github.com/holdfast-iac/holdfast/blob/main/docs/install.md'
# Pulumi shows a plugin's words late, and under "always a bug in the provider". So they go to its own output too.
{ echo "$missing" >>"/proc/$PPID/fd/2" || echo "$missing" >/dev/tty; } 2>/dev/null
printf %s "$missing"
exit 127
