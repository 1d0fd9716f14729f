"""A real one-node Slurm, on the loopback address."""

import os
import re
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from command import NET, NET_STUDY, TINY, assert_same_bits, run, spikevote

pytestmark = pytest.mark.skipif(
    os.geteuid() != 0 or not shutil.which("slurmctld"), reason="needs Slurm installed, and root"
)

CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket={folder}/munge.socket
SlurmUser=root
StateSaveLocation={folder}
SlurmdSpoolDir={folder}
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/node.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MaxArraySize=4
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=node NodeAddr=127.0.0.1 NodeHostname={host} CPUs=2 RealMemory=8000
PartitionName=main Nodes=node Default=YES
"""


def slurm(*words):
    return subprocess.run(words, capture_output=True, text=True).stdout.strip()


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline, slurm("squeue")
        time.sleep(0.2)


@pytest.fixture
def cluster(monkeypatch):
    with tempfile.TemporaryDirectory() as folder:
        with (
            socket.create_server(("127.0.0.1", 0)) as first,
            socket.create_server(("127.0.0.1", 0)) as second,
        ):
            ports = [server.getsockname()[1] for server in (first, second)]
        host = socket.gethostname().split(".")[0]
        Path(folder, "slurm.conf").write_text(
            CONFIGURATION.format(host=host, ports=ports, folder=folder)
        )
        Path(folder, "munge.key").write_bytes(os.urandom(64))
        monkeypatch.setenv("SLURM_CONF", f"{folder}/slurm.conf")
        files = [f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed")]
        daemons = [
            subprocess.Popen(
                ["munged", "--foreground", "--force", f"--socket={folder}/munge.socket", *files]
            )
        ]
        try:
            wait_until(Path(folder, "munge.socket").exists)
            daemons += [
                subprocess.Popen(["slurmctld", "-D"]),
                subprocess.Popen(["slurmd", "-D", "-N", "node"]),
            ]
            wait_until(lambda: slurm("sinfo", "--noheader", "--format=%T") == "idle")
            yield
        finally:
            for daemon in reversed(daemons):
                daemon.terminate()
                daemon.wait()


@pytest.mark.usefixtures("cluster")
def test_a_cancelled_task_is_submitted_again_and_the_bits_are_the_same():
    run(TINY + "record.weights = 'final'\nsweep.seed = [1, 2]", out="single")
    folder = 'it\'s "my" $résults'
    submit = ["submit", "study.toml", "--out", folder, "--shards", "3", "--threads", "1"]

    array, merge = re.findall(
        r"job (\d+)", spikevote(*submit, "--hold", "--", "--time", "7").stderr
    )
    assert set(slurm("squeue", "--noheader", "--format=%l").split()) == {"7:00"}
    slurm("scancel", f"{array}_2")
    slurm("scontrol", "release", f"{array},{merge}")
    wait_until(lambda: not slurm("squeue", "--noheader"))
    assert "shards, of 3: 2." in Path(folder, f"slurm/merge-{merge}.out").read_text()

    assert "shards 2 of 3" in spikevote(*submit).stderr
    wait_until(lambda: not slurm("squeue", "--noheader"))
    assert_same_bits(folder, "single")
    assert "sbatch failed" in spikevote(*submit, "--partition=nowhere", status=1).stderr


@pytest.mark.usefixtures("cluster")
def test_the_tasks_of_a_model_need_only_the_results_folder():
    Path("net.model").write_text(NET)
    run(NET_STUDY, out="single")
    submit = ["submit", "study.toml", "--out", "out", "--shards", "2", "--no-plots", "--hold"]
    printed = spikevote(*submit).stderr
    jobs = re.findall(r"job (\d+)", printed)
    assert "a shard's time: roughly" in printed
    (asked,) = set(slurm("squeue", "--noheader", "--format=%l %m").splitlines())
    assert re.fullmatch(r"6:00 \d+M", asked)
    Path("net.model").write_text("edited while the jobs wait")
    slurm("scontrol", "release", ",".join(jobs))
    wait_until(lambda: not slurm("squeue", "--noheader"))
    assert_same_bits("out", "single")


@pytest.mark.usefixtures("cluster")
def test_more_shards_than_an_array_holds_keep_the_users_limit_and_cpus():
    run(TINY + "sweep.seed = [1, 2]", out="single")
    submit = ["submit", "study.toml", "--out", "out", "--shards", "5", "--no-plots"]
    for_sbatch = ["--hold", "--array=1-5%2", "--quiet", "--cpus-per-task=1"]
    printed = spikevote(*submit, "--backend", "cpu", "--", *for_sbatch).stderr
    assert "shards 1-3 of 5" in printed and "shards 4-5 of 5" in printed
    first, second, merge = jobs = re.findall(r"job (\d+)", printed)
    queue = set(slurm("squeue", "--noheader", "--format=%i").split())
    assert queue == {f"{first}_[1-3%2]", f"{second}_[1-2%2]", merge}
    assert f"afterany:{first}" in slurm("squeue", "--noheader", "--format=%E", "--job", second)
    slurm("scontrol", "release", ",".join(jobs))
    wait_until(lambda: not slurm("squeue", "--noheader"))
    assert_same_bits("out", "single")
    logs = [log.read_text() for log in Path("out/slurm").glob("shard-*.out")]
    assert len(logs) == 5 and all("1 thread)" in log for log in logs)
