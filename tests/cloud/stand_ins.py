"""Bash scripts that stand for the programs on either side of gcloud, and a PATH that holds little else.

No real ssh, Docker or Slurm is on that PATH. A worker's number is the last part of its address.
"""

import shlex
import shutil
import sys

TOOLS = (
    *("bash", "cat", "cp", "date", "dirname", "flock", "ln", "mkdir", "readlink", "rm", "sed", "setsid"),
    *("sleep", "ssh-keygen", "tail", "touch", "tr", "true"),
)
AWKWARD = """it's "a" $(touch $CLOUD/ran) `touch $CLOUD/ran`; \\ * é"""
UNTIL_GO = 'for _ in {1..2400}; do test -e "$CLOUD/go" && exit; sleep 0.05; done; exit 1'
_BASH = shutil.which("bash")
_SCRIPTS = {
    # A file drop-WORD cuts one connection whose command has that word, after the command has run.
    "ssh": """
        until [[ $2 == -- ]]; do shift || exit 64; done
        export WORKER=${1##*.}; export HOME=$CLOUD/workers/$WORKER; shift 2
        test -e "$CLOUD/locked-out" && { echo 'Permission denied (publickey).' >&2; exit 255; }
        cd "$HOME" || exit 255
        printf 'A login script wrote this'
        bash -c "$*"; status=$?
        for word in "$@"; do
          [[ $word =~ ^[a-z]+$ && -e $CLOUD/drop-$word ]] && rm "$CLOUD/drop-$word" && exit 255
        done
        exit $status
    """,
    "scp": 'target=${*: -1}; target=${target%:}; cp -r "${@: -2:1}" "$CLOUD/workers/${target##*.}/"',
    "ssh-add": "echo '256 SHA256:other A key for something else (ED25519)'",
    "hostname": 'echo "t1v-n-0a1b2c3d-w-$WORKER"',
    "setsid": f'echo $$ >>"$CLOUD/groups"; exec {shutil.which("setsid")} "$@"',
    "python3": f"""
        case "$*" in
        -c*) exec {shlex.quote(sys.executable)} -IS "$@" ;;
        *--config-path) echo '/packaged configs'; exit ;;
        '-m tatagen doctor --require=t5x') test -e "$CLOUD/has-t5x"; exit ;;
        '-m pip install '*' uv=='*) phase=install; mkdir -p "${{@: -2:1}}/bin"; ln -sf "$CLOUD/bin/uv" "$_" ;;
        '-m tatagen doctor '*--require=?pu) phase=doctor ;;
        '-m t5x.train '* | '-m tatagen train '*) phase=train ;;
        *) exit 64 ;;
        esac
        printf '%s\\0' "$@" >"$CLOUD/$phase-$WORKER"
        echo "$phase $WORKER" >>"$CLOUD/events"
        if test -e "$CLOUD/$phase.sh"; then . "$CLOUD/$phase.sh"; fi
    """,
    "uv": 'printf "%s\\0" "$@" >"$CLOUD/uv-$1"',
    "sudo": 'exec "$@"',
    "docker": """
        printf '%s\\0' "$@" >"$CLOUD/docker-$1"
        case "$1" in image) exit 1 ;; run) exec bash "${@: -2}" ;; esac
    """,
    "scontrol": "printf 'node-a\\nnode-b\\n'",
    # Slurm 22.05's srun does not take --cpus-per-task from the job.
    "srun": """
        export CPUS=1
        while [[ $1 == --* ]]; do [[ $1 == --cpus-per-task=* ]] && CPUS=${1#*=}; shift; done
        for task in 0 1; do WORKER=$task SLURM_PROCID=$task "$@" || exit; done
    """,
}


def write_script(path, script):
    path.write_text(f"#!{_BASH}\n{script}\n")
    path.chmod(0o755)


def write_tools(folder):
    folder.mkdir()
    for name, script in _SCRIPTS.items():
        write_script(folder / name, script)
    for name in set(TOOLS) - set(_SCRIPTS):
        (folder / name).symlink_to(shutil.which(name))
    return folder
