"""A forked child works, and has no hold on its parent's folder."""

import subprocess
import sys
from pathlib import Path

from command import NET

START = """
import os, pathlib, signal, threading, time, spikevote
study = {"model": "net.model", "runs": 8, "protocol": {"blocks": 1, "learning_trials": 2}}
options = {"backend": "cpu", "threads": 3}
"""


def run_script(text):
    Path("net.model").write_text(NET)
    subprocess.run([sys.executable, "-c", START + text], check=True, timeout=200)


def test_a_child_goes_on_with_all_its_threads(monkeypatch):
    monkeypatch.setenv("SPIKEVOTE_CACHE", "cold")
    run_script("""
networks = spikevote.Networks(study, **options)
for _ in range(5):
    if os.fork() == 0:
        signal.alarm(100)
        networks.trial()
        threads = len(os.listdir("/proc/self/task"))
        spikevote.run({"runs": 4, "neuron.cells": 8, "protocol.blocks": 0}, **options)
        del networks
        os._exit(threads < 3)
    assert os.wait()[1] == 0
    networks.trial()
""")


def test_a_child_does_not_keep_the_folder_locked():
    run_script("""
study["protocol"]["learning_trials"] = 30_000
running = threading.Thread(target=lambda: spikevote.run(study, "out", plots=False, **options))
running.start()
while not pathlib.Path("out/study.toml").exists():
    time.sleep(0.001)
if (child := os.fork()) == 0:
    time.sleep(200)
try:
    assert running.is_alive()
    running.join()
    spikevote.run(study, "out", plots=False)
finally:
    os.kill(child, signal.SIGKILL)
""")
