#!/usr/bin/env bash
# The check step of action.yml. The second and third run come from schemalint's cache.
set -uo pipefail

read -rd '' -a options <<<"$INPUT_ARGS"
paths=()
while read -r path; do
  if [[ -n $path ]]; then paths+=("$path"); fi
done <<<"$INPUT_PATHS"

check() {
  # Bash 3.2, as on macOS, takes an empty array for an unset variable.
  schemalint check ${options[@]+"${options[@]}"} "$@" -- ${paths[@]+"${paths[@]}"}
}

mkdir -p "$(dirname "$INPUT_SARIF_FILE")"
rm -f "$INPUT_SARIF_FILE"

# Problems quote file names and linted text, which the runner must not take for commands.
token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$token"
check --format sarif --output "$INPUT_SARIF_FILE" 2>&1
status=$?
echo "::$token::"

echo "exit-code=$status" >>"$GITHUB_OUTPUT"
if [[ -f $INPUT_SARIF_FILE ]]; then
  echo "sarif-file=$INPUT_SARIF_FILE" >>"$GITHUB_OUTPUT"
  check --format github 2>/dev/null
  check --format markdown 2>/dev/null >>"$GITHUB_STEP_SUMMARY"
fi
exit "$status"
