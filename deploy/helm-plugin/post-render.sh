#!/bin/sh
# Helm 4 throws a plugin's standard error away, so nobody would see a warning or
# learn why a rule failed. This sends it to Helm's own standard error, which Linux
# shows in /proc, or else to the terminal.
for messages in "/proc/$PPID/fd/2" /dev/tty; do
  if [ -e "$messages" ] && (: >>"$messages"); then
    exec kubegraft apply "$@" 2>>"$messages"
  fi
done
exec kubegraft apply "$@"
