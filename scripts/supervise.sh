# Runs as the first process of a pid namespace. Starts a command, sends it each signal that is named on standard
# input, and then writes to descriptor 3 the names of the processes that outlived it.
[ $$ = 1 ] || { echo "supervise.sh needs a pid namespace of its own" >&2; exit 2; }
exec 4<&0
env --default-signal=INT "$@" </dev/null 3>&- 4<&- &
command=$!
( while read -r signal <&4; do kill "-$signal" $command; done ) &
signaller=$!
wait $command; code=$?
kill $signaller 2>/dev/null; wait
for attempt in $(seq 200); do
  left=""
  for process in /proc/[0-9]*; do
    case ${process#/proc/} in 1) ;; *) read -r name 2>/dev/null <$process/comm && left="$left $name";; esac
  done
  [ -z "$left" ] && break
  sleep 0.1
done
echo "$left" >&3
exit $code
