"""The script that starts, watches and stops a job on one TPU worker, and the reports that it gives.

A phase runs detached from the connection that started it. It holds a lock while it runs, which the kernel
lets go however the phase ends, and then writes its exit status. No lock and no status means that it was lost.
"""

import dataclasses
import re

CONTROL_FILE, COMMANDS_FILE, DIGEST_FILE = "tatagen-control.sh", "tatagen-commands.sh", "tatagen-digest"
GIN_FOLDER = "tatagen-gin"
_NO_REPORT = "tatagen-report none none lost"
_REPORT = re.compile(r"^tatagen-report (\S+) (\S+) (running|lost|\d+)\r?$", re.MULTILINE)

CONTROL_SCRIPT = f"""\
cd "$(dirname "$0")" && mkdir -p tatagen-state tatagen-logs || exit
case "$1" in
start)
  trap '' HUP
  # $3 names this start, so that a command sent twice starts the phase once.
  test -e "tatagen-state/started-$3" && exit 0
  exec 9>>tatagen-state/lock
  flock -w 10 9 || exit
  rm -f tatagen-state/status
  echo "$(cat {DIGEST_FILE}) $2" >tatagen-state/phase
  setsid bash {CONTROL_FILE} run "$2" </dev/null >>"tatagen-logs/$2.log" 2>&1 &
  echo $! >tatagen-state/group
  touch "tatagen-state/started-$3"
  ;;
run)
  bash {COMMANDS_FILE} "$2" 9>&-
  echo $? >tatagen-state/status
  ;;
report)
  read -r digest phase 2>/dev/null <tatagen-state/phase || {{ echo {_NO_REPORT}; exit; }}
  if flock -s -n tatagen-state/lock true; then status=$(cat tatagen-state/status 2>/dev/null)
  else status=running; fi
  echo "tatagen-report $digest $phase ${{status:-lost}}"
  tail -n 60 "tatagen-logs/$phase.log" 2>/dev/null || true
  ;;
stop)
  # The next copy brings its own gin files, and a stale one could hide a packaged one.
  rm -rf {GIN_FOLDER}
  # Only while the lock is held is the recorded process group still this job's.
  flock -s -n tatagen-state/lock true && exit
  bash {COMMANDS_FILE} stop
  # JAX takes SIGTERM for a notice of pre-emption, and carries on.
  kill -KILL -- "-$(cat tatagen-state/group)"
  flock -w 60 tatagen-state/lock true
  ;;
esac
"""


@dataclasses.dataclass(frozen=True, kw_only=True)
class Report:
    digest: str
    phase: str
    status: str
    """`running`, `lost` or an exit status."""
    log: str
    """The last lines."""

    @property
    def is_sound(self) -> bool:
        return self.status in ("running", "0")

    @property
    def was_cut_short(self) -> bool:
        """By a reboot, or by the SIGTERM that comes before one."""
        return self.status in ("lost", "143")


def control_command(folder: str, *arguments: str) -> str:
    """What ssh runs on a worker, which may not have the folder yet. No value in it is the user's."""
    script = f"{folder}/{CONTROL_FILE}"
    return f"if test -s {script}; then bash {script} {' '.join(arguments)}; else echo {_NO_REPORT}; fi"


def parse_report(output: str) -> Report | None:
    """ssh and the user's login scripts may have written before the report."""
    match = _REPORT.search(output)
    return match and Report(
        digest=match[1], phase=match[2], status=match[3], log=output[match.end() :].strip()
    )
