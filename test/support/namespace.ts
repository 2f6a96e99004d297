import { execa } from "execa";
import { onTestFinished } from "vitest";
import { BIN } from "./world.ts";

// Starts the command, sends it whatever signal is named on standard input, and then reports what outlived it.
const SUPERVISOR = `
exec 4<&0
"$@" </dev/null 4<&- &
command=$!
( read -r signal <&4 && kill "-$signal" $command ) &
signaller=$!
wait $command; code=$?
kill $signaller 2>/dev/null; wait
for attempt in $(seq 200); do
  left=""
  for process in /proc/[0-9]*; do
    case \${process#/proc/} in 1|$$) ;; *) read -r name 2>/dev/null <$process/comm && left="$left $name";; esac
  done
  [ -z "$left" ] && break
  sleep 0.1
done
echo "$left" >&3
exit $code`;

/** Runs the command line inside a pid namespace of its own, where nothing else can be signalled or miscounted. */
export function isolated(world, args) {
  const jail = "--map-current-user --pid --mount-proc --kill-child".split(" ");
  const child = execa("unshare", [...jail, "bash", "-c", SUPERVISOR, "bash", process.execPath, BIN, ...args], {
    cwd: world.cwd,
    env: world.env,
    extendEnv: false,
    reject: false,
    stdio: ["pipe", "pipe", "pipe", "pipe"],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  return {
    signal: (name) => child.stdin.write(`${name}\n`),
    ended: child.then(({ exitCode, stdout, stderr, stdio }) => ({
      exitCode,
      stdout,
      stderr,
      leftovers: stdio[3].split(" ").filter(Boolean),
    })),
  };
}
