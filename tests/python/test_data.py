"""Tables, named cells, edge lists and events, as other programs save them."""

import re
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest

import spikevote

ONE_TRIAL = {"runs": 1, "protocol": {"blocks": 1, "learning_trials": 1, "test_trials": 0}}


def run(text, keys=None, out=None, **study):
    Path("m.model").write_text(text)
    study = {"model": "m.model", **ONE_TRIAL, **study}
    return spikevote.run(study, out, set=keys, progress=False, plots=False).squeeze()


def assert_refused(text, message):
    with pytest.raises(spikevote.InputError, match=message):
        run(text, out="out")
    assert not Path("out").exists()


CUBE = """
population a:
    parameter cells = 24
    table cube = "cube.npy"
    state x = cube[i // 12, i // 4 % 3, i % 4]
step 1 ms:
    a:
        x = x
trial:
    run 1 ms
    measure m = 0
"""


def test_an_array_is_read_in_any_type_order_and_container():
    cube = np.arange(24).reshape(2, 3, 4)
    with h5py.File("data.h5", "w") as file:
        file.create_dataset("train/x", data=cube, compression="gzip")
    sources = ["data.h5:/train/x", cube]
    for k, form in enumerate([cube.astype(kind) for kind in ("u1", ">i4", "f2", "f8")]):
        np.save(f"{k}.npy", np.asfortranarray(form) if k % 2 else form)
        sources.append(f"{k}.npy")
    for source in sources:
        found = run(CUBE, {"a.cube": source}, record={"final": ["a.x"]})
        np.testing.assert_equal(found.a_x.values, np.arange(24))
    assert_refused(CUBE.replace("cube.npy", "data.h5:/train/y"), "no dataset /train/y.*/train/x")
    np.save("cube.npy", cube[0])
    assert_refused(CUBE, "takes two indices")
    Path("cube.npy").write_bytes(Path("0.npy").read_bytes()[:-3])
    assert_refused(CUBE, "ends before its last number")


CIRCUIT = """
population a:
    table neurons = "cells.csv"
    members neurons["id"]
    state input = 0
synapses links from a to a:
    table edges = "edges.csv"
    connect edges
    constant w = edges["weight"]
step 1 ms:
    a:
        input = sum(w * (1 + pre.i) for links)
trial:
    run 1 ms
    measure m = 0
"""
IDS = [f"72057594060000000{k}" for k in (3, 1, 2)]
EDGES = {
    "plain": "pre,post,weight\nA,B,0.5\nC,B,2\nA,B,4\nB,A,8\n",
    "pandas": ",pre,post,weight\n0,A,B,0.5\n1,C,B,2.0\n2,A,B,4.0\n3,B,A,8.0\n",
    "R": '"","pre","post","weight"\n"1","A","B",0.5\n"2","C","B",2\n"3","A","B",4\n"4","B","A",8\n',
    "R's write.table": '"pre" "post" "weight"\n"1" A B 0.5\n"2" C B 2\n"3" A B 4\n"4" B A 8\n',
    "Excel": "\ufeffpost;pre;weight;note\r\nB;A;0,5;x\r\nB;C;2;\r\nB;A;4;\r\nA;B;8;y\r\n;;;\r\n",
    "padded": "A title\n\npre,post,weight\nA , B  ,0.5\nC,B,2\n\nA,B,4\nB,A,8",
}


def write_circuit(edges, ids=IDS):
    Path("cells.csv").write_text("id,type\n" + "".join(f"{name},x\n" for name in ids))
    names = str.maketrans(dict(zip("ABC", ids, strict=False)))
    Path("edges.csv").write_text(edges.replace("A title", "my title").translate(names), newline="")


@pytest.mark.parametrize("form", EDGES)
def test_edges_join_cells_by_their_names(form):
    write_circuit(EDGES[form])
    found = run(CIRCUIT, record={"final": ["a.input"]}).a_input
    assert found.to_series().to_dict() == dict(zip(IDS, [16, 10.5, 0], strict=True))


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("pre,post,weight\n0.0,1.0,0.5\n2.0,1.0,2\n", ""),
        (
            "# columns = ['i', 'j', 'weight', 'delay']\n0.0e+00\t1.0e+00\t0.5\t1\n2.0\t1.0\t2\t1\n",
            ' from "i" to "j"',
        ),
    ],
)
def test_cells_without_names_go_by_their_numbers_as_in_pynn(text, columns):
    write_circuit(text)
    model = re.sub(r"table neurons.*\n.*", "parameter cells = 3", CIRCUIT)
    found = run(
        model.replace("connect edges", f"connect edges{columns}"), {"record.final": ["a.input"]}
    )
    np.testing.assert_equal(found.a_input.values, [0, 6.5, 0])


def test_data_frames_keep_long_ids():
    ids = np.array(IDS, dtype=np.int64)
    edges = pd.DataFrame({"pre": ids[[2, 0]], "post": ids[[1, 2]], "weight": [1, 0.5]})
    keys = {"a.neurons": pd.DataFrame({"id": ids}), "links.edges": edges}
    found = run(CIRCUIT, keys, record={"final": ["a.input"]})
    np.testing.assert_equal(found.a_input.values, [0, 3, 0.5])


@pytest.mark.parametrize(
    ("edges", "ids", "message"),
    [
        ("pre,post,weight\nA,B,1\nA,z,1\n", IDS, 'edges.csv: row 3, column "post": "z" is none'),
        ("pre,post,weight\nA,B,1\n", [*IDS, IDS[1]], "cells.csv: row 5.*repeated from row 3"),
        ("pre,post,weight\n7.20576E+17,B,1\n", IDS, "row 2.*save that column as text"),
        ("pre,post,weight\nA,B,1\nA,B,big\n", IDS, "edges.csv.*row 3.*big"),
        ("pre,post,weight\nA,B,1\nA,B\n", IDS, "edges.csv.*row 3"),
        ("from,to,weight\nA,B,1\n", IDS, 'no header with the columns "post" and "pre"'),
    ],
)
def test_a_bad_list_is_refused_with_its_row(edges, ids, message):
    write_circuit(edges, ids)
    assert_refused(CIRCUIT, message)


@pytest.mark.parametrize("delay", ["-1", "NaN", ""])
def test_a_bad_delay_is_refused_with_its_row(delay):
    write_circuit(f"pre,post,weight\nA,B,1\nC,B,2\nB,B,{delay}\n")
    assert_refused(
        CIRCUIT.replace(
            'constant w = edges["weight"]', 'constant w = 1\n    delay edges["weight"] * 1 ms'
        ),
        "row 4",
    )


LISTENER = """
population ear:
    parameter cells = 3
    events heard = "heard.csv"
    trial state spike = 0
step 0.1 ms:
    ear:
        spike = heard[trial_number, i]
trial:
    run 1 ms
    measure word = label(ear.heard, trial_number) if samples(ear.heard) > 1 else 0
"""
HEARD = [(0.0, 2), (0.3, 0), (0.3, 0), (0.7, 1)]


def heard(source, trial=0):
    Path("m.model").write_text(LISTENER)
    found = spikevote.simulate("m.model", set={"ear.heard": source}, trials=trial + 1)
    table = spikevote.spikes(found, "ear").query(f"trial == {trial}")
    return list(zip(table.time_ms, table.cell, strict=True)), found.word.values.ravel()[-1]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "cell,time_ms\n1,0.7\n0,0.39\n2,0\n0,0.3\n1,5\n"),
        ("a.csv", ",time_s,cell\n0,0.0007,1\n1,3e-4,0\n2,0.0003,0\n3,0,2\n"),
        ("a.csv", "\ufeffcell;time_ms\r\n1;0,7\r\n0;0,3\r\n0;0,3\r\n2;0\r\n"),
        ("a.dat", "# NEST version: 3.7\n# v2\nsender\ttime_ms\n3\t0.0\n1\t0.3\n1\t0.3\n2\t0.700\n"),
        ("a.csv", "Sample,Cell,Time_ms,Label\n0,1,.7,4\n1,1,0,8\n0,0,.3,4\n0,0,.3,4\n0,2,0,4\n"),
        ("a.gdf", "3\t0.000\t\n1\t0.300\t\n1\t0.300\t\n2\t0.700\t\n"),
    ],
)
def test_events_come_in_any_order_and_fall_in_their_steps(name, text):
    Path(name).write_text(text, newline="")
    assert heard(name)[0] == HEARD


def test_samples_and_labels_come_from_heidelberg_files_and_from_arrays():
    with h5py.File("shd.h5", "w") as file:
        file["labels"] = np.array([4, 8], np.uint16)
        times = file.create_dataset("spikes/times", 2, h5py.vlen_dtype(np.float32))
        units = file.create_dataset("spikes/units", 2, h5py.vlen_dtype(np.uint16))
        times[1], units[1] = [0.0007, 0.0003, 0.0003, 0], [1, 0, 0, 2]
    arrays = spikevote.Events([1, 0, 0, 2], [0.7, 0.3, 0.3, 0], [1] * 4, labels=[4, 8])
    assert heard("shd.h5", 1) == heard(arrays, 1) == (HEARD, 6)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cell,time\n0,1\n", '"time_ms" or "time_s"'),
        ("cell,time_ms\n0,1\n0,-1\n", "heard.csv.*row 3.*a time of 0 or more"),
        ("cell,time_ms\n0,1\n0,NaN\n", "row 3.*a time of 0 or more"),
        ("Trial_id,cell,time_ms\n0,0,1\n1,0,1\n", "row 3.*a second trial_id"),
        ("cell,time_ms\n0.5,1\n", "row 2.*a whole number"),
        ("sample,label,cell,time_ms\n0,1,0,1\n0,2,0,1\n", "row 3.*already has the label 1"),
    ],
)
def test_bad_events_are_refused_with_their_row(text, message):
    Path("heard.csv").write_text(text)
    assert_refused(LISTENER, message)


def test_shuffled_takes_each_place_once_in_every_round():
    text = "shared a:\n    state x = 0\nstep 1 ms:\n    a:\n        x = 0\n"
    text += "trial:\n    measure place = shuffled(7)\n"
    protocol = {"blocks": 1, "learning_trials": 7000, "test_trials": 0}
    found = run(text, protocol=protocol, record={"by_trial": ["place"]})
    rounds = found.place_by_trial.values.reshape(-1, 7)
    assert (np.sort(rounds) == np.arange(7)).all()
    assert len(np.unique(rounds, axis=0)) > 850 and abs(rounds.mean(0) - 3).max() < 0.3
