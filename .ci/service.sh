# What the scripts share that run a command beside a server. Source it, start the server in the background
# with its output in $data/log, set server=$!, and call await.
[ $# -gt 0 ] || { echo "usage: $0 COMMAND..." >&2; exit 2; }
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
data=$(mktemp -d)
server=

stop() {
  # Its data is thrown away, so the server need not shut down in order.
  if [ -n "$server" ]; then
    kill -KILL "$server" 2>/dev/null || true
    wait "$server" 2>/dev/null || true
  fi
  rm -rf "$data"
}
trap stop EXIT
trap 'exit 130' INT
trap 'exit 143' TERM

# Eight free ports, below the range that the system gives to outgoing connections.
read -r -a port < <(python3 -c '
import random, socket
ports = []
for port in random.sample(range(20000, 30000), 1000):
    with socket.socket() as probe:
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            continue
    ports.append(port)
    if len(ports) == 8:
        break
print(*ports)')

listens() { (: </dev/tcp/127.0.0.1/"$1") 2>/dev/null; }

# Repeats a command until it succeeds.
await() {
  local deadline=$((SECONDS + 120))
  until "$@"; do
    if ! kill -0 "$server" 2>/dev/null || [ "$SECONDS" -gt "$deadline" ]; then
      tail -n 20 "$data/log" >&2
      echo "$0: the server did not start." >&2
      exit 1
    fi
    sleep 0.2
  done
}
