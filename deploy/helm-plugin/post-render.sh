#!/bin/sh
# Helm 4 throws a plugin's standard error away, so nobody would see a warning or
# learn why a rule failed. This sends the messages to Helm's own standard error,
# which Linux shows in /proc, or else to the terminal.
destination=/proc/$PPID/fd/2
[ -e "$destination" ] || destination=/dev/tty

exec 3>&1
messages=$(kubegraft apply "$@" 2>&1 >&3)
status=$?
[ -n "$messages" ] || exit "$status"

(
  # In a file, Helm writes its own error where it left off, and so over the start
  # of what is added here. This leaves room for it.
  if [ "$status" -ne 0 ] && [ -f "$destination" ]; then
    printf '%400s\n' ''
  fi
  printf '%s\n' "$messages"
) >>"$destination"
exit "$status"
