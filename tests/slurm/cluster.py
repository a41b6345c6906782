"""A private Slurm of one node on loopback. Its two GPUs are only names."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.workflow.toy_steps import wait_until

DAEMONS = ("munged", "slurmctld", "slurmd")

_CONFIGURATION = """\
ClusterName=tests
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket={folder}/munge.socket,cred_expire=5
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
KillWait=2
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=8000 Gres=gpu:2
PartitionName=main Nodes=ALL Default=YES
PartitionName=scavenger Nodes=ALL PreemptMode=CANCEL
PartitionName=urgent Nodes=ALL PriorityTier=9
"""


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def cancel_every_job():
    slurm("scancel", "--user=root")
    wait_until(lambda: not slurm("squeue", "--noheader"))


@contextmanager
def running_cluster():
    """Sets SLURM_CONF meanwhile, so no command can reach another Slurm."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm-")))
        _configure(folder)
        earlier = os.environ.get("SLURM_CONF")
        os.environ["SLURM_CONF"] = str(folder / "slurm.conf")
        stack.callback(
            lambda: os.environ.update(SLURM_CONF=earlier) if earlier else os.environ.pop("SLURM_CONF")
        )

        def start(program, *options):
            log = stack.enter_context((folder / f"{program}.log").open("wb"))
            daemon = subprocess.Popen([shutil.which(program), *options], stdout=log, stderr=log)
            stack.enter_context(daemon)
            stack.callback(daemon.terminate)

        files = [f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed")]
        start("munged", "--foreground", "--force", f"--socket={folder}/munge.socket", *files)
        wait_until((folder / "munge.socket").exists)
        start("slurmctld", "-D")
        start("slurmd", "-D")
        try:
            wait_until(lambda: "idle" in subprocess.getoutput("sinfo --noheader --format=%T").split())
        except TimeoutError:
            raise RuntimeError("\n".join(log.read_text() for log in folder.glob("*.log"))) from None
        stack.callback(cancel_every_job)
        yield


def _configure(folder):
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        ports = [first.getsockname()[1], second.getsockname()[1]]
    host = socket.gethostname().partition(".")[0]
    (folder / "slurm.conf").write_text(_CONFIGURATION.format(host=host, ports=ports, folder=folder))
    (folder / "gres.conf").write_text("Name=gpu File=/dev/null\nName=gpu File=/dev/zero\n")
    (folder / "munge.key").touch(0o600)
    (folder / "munge.key").write_bytes(os.urandom(128))
    for name in "state", "spool":
        (folder / name).mkdir()
