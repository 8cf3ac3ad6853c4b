"""Damaged files, and what a user would do with them. Only InputError may come of it.

Each target takes `pick`, which gives a number below its argument: at random, or as a fuzzer steers it.
Checksums stop a changed byte at the door, so archives are taken apart, changed and packed again.
"""

import io
import json
import tempfile
import zipfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import tomli_w

import seqexplore as sx
from seqexplore.core.disk.arrays import pack_json, unpack_json
from seqexplore.data.reading.unlabelled import read_unlabelled
from seqexplore.engine.plan import plan
from seqexplore.learners.registry import FAMILIES

TESTS = Path(__file__).parents[1]
NUMBERS = [0, 1, -1, 2, 3, 17, 255, 1000, 2**31 - 1, -(10**9)]
VALUES = [
    *NUMBERS,
    10**400,
    0.5,
    1e300,
    float("nan"),
    float("inf"),
    True,
    None,
    "",
    "auto",
    [],
    [0],
    ["x"],
    {},
]
ARRAY_CHANGES = [
    lambda array, pick: _with_cell(array, pick, NUMBERS[pick(len(NUMBERS))]),
    lambda array, pick: _with_cell(array, pick, array.max() + 1),
    lambda array, pick: _with_cell(array.astype(float), pick, [np.nan, np.inf, 1e300, -3e38][pick(4)]),
    lambda array, pick: np.full_like(array, pick(3)),
    lambda array, pick: np.delete(array, 0, axis=pick(array.ndim)),
    lambda array, pick: np.concatenate([array, array], axis=pick(array.ndim)),
    lambda array, pick: array.take([], axis=pick(array.ndim)),
    lambda array, pick: [array.T, array[::-1], array[None], array[..., None], array.ravel(), array[0]][
        pick(6)
    ],
    lambda array, pick: array.astype(["?", "i1", "u8", ">i4", "f2", ">f8", "c8", "U3"][pick(8)]),
]
WORDS = [["The", "dog", "runs", "."], ["a", "cat"], ["dogs", "run", "far"]] * 2
TAGS = [["B-X", "I-X", "O", "O"], ["B-Y", "I-Y"], ["B-X", "O", "O"]] * 2
INPUTS = {
    "words": WORDS,
    "numbers": [np.array([[len(word), ord(word[0]) / 99, word < "d"] for word in each]) for each in WORDS],
    "dicts": [[{"word": word, "size": len(word) / 2} for word in each] for each in WORDS],
    "table": [pd.DataFrame({"word": each, "size": [np.nan, *map(len, each[1:])]}) for each in WORDS],
}


def _with_cell(array, pick, value):
    changed = array.astype(np.int64) if array.dtype.kind in "iu" else array.copy()
    changed.flat[pick(array.size)] = value
    return changed


def changed_json(value, pick):
    """The same but for one part, which is replaced, removed or repeated."""
    if not isinstance(value, list | dict) or not value or pick(6) == 5:
        return VALUES[pick(len(VALUES))]
    key = list(value if isinstance(value, dict) else range(len(value)))[pick(len(value))]
    changed, how = value.copy(), pick(10)
    if how == 9:
        del changed[key]
    elif how == 8 and isinstance(value, list):
        changed.append(value[key])
    else:
        changed[key] = changed_json(value[key], pick)
    return changed


def members_of(save, value):
    save(value, stream := io.BytesIO())
    stream.seek(0)
    return dict(np.load(stream))


def packed(members):
    np.savez(stream := io.BytesIO(), **members)
    return stream


def damaged(members, pick):
    members = dict(members)
    for _ in range(1 + pick(4) // 3):
        name = list(members)[pick(len(members))]
        try:
            members[name] = pack_json(changed_json(unpack_json(members[name]), pick))
        except ValueError:  # it is no JSON
            with suppress(ValueError, IndexError, TypeError), np.errstate(all="ignore"):
                members[name] = ARRAY_CHANGES[pick(len(ARRAY_CHANGES))](members[name], pick)
    return packed(members)


def _learners():
    small = {"n_trees": 2, "iterations": 2, "output_context": 1, "max_passes": 3, "min_leaf": 1}
    for each in FAMILIES.values():
        if each.group in ("chain", "window") and not each.has("neural"):
            yield each.build(**{name: value for name, value in small.items() if name in each.parameters})
    yield from (sx.HMM(order=2, constrained=True), sx.CRF(order=2, max_passes=3, decoding="per-item"))
    yield sx.AveragedPerceptron(2, kernel="rbf", kernel_components=2)
    yield sx.SlidingWindow(sx.C45(None, min_leaf=1), 1, 2, beam=2, constrained=True)
    yield from (sx.Bagged(sx.HMM(constrained=True), 2), sx.Boosted(sx.HMM(), 2))
    yield sx.SLE([sx.HMM(), sx.AveragedPerceptron(1)], steps=3, add_back=True)
    yield sx.SLE([sx.HMM(), sx.AveragedPerceptron(1)], steps=4, bags=2)


@cache
def models():
    """Every kind of model on every kind of input, as the input and the file's members."""
    trained = [
        (X, members_of(sx.save_model, each.fit(X, TAGS))) for X in INPUTS.values() for each in _learners()
    ]
    data = sx.read(io.StringIO("sent,word,tag\n1,a,X\n1,dog,Y\n2,a,X\n2,cat,Y\n"))  # it remembers the reading
    return [*trained, (WORDS, members_of(sx.save_model, sx.HMM().fit(data.X, data.y)))]


def model(pick):
    X, members = models()[pick(len(models()))]
    loaded = sx.load_model(damaged(members, pick))
    for labels, sequence in zip(loaded.predict(X), X, strict=True):
        assert len(labels) == len(sequence) and set(labels) <= set(loaded.classes_)
    if loaded.has("probabilities"):
        loaded.predict_marginals(X)
    if X is WORDS:
        sx.label(loaded, pd.DataFrame({"word": WORDS[0]}))


@cache
def studies():
    data = sx.Corpus.from_lists(WORDS * 5, TAGS * 5)
    grids = {"hmm": {"alpha": [0.1, 1]}, "perceptron": {"iterations": [2, 101]}}
    specs = [sx.Spec(data, grids=grids), sx.Spec(data, grids={"window-c45": {}}, replicates=2)]
    return [members_of(sx.save_study, sx.run(spec, progress=False)) for spec in specs]


def study(pick):
    loaded = sx.load_study(damaged(studies()[pick(4) // 3], pick))
    loaded.table()
    sx.save_study(loaded, io.BytesIO())
    if loaded.spec.replicates:
        sx.bias_variance(loaded)
    else:
        sx.leaderboard(loaded)


def changed_bytes(content, pick):
    pieces = [
        b"\n",
        b"\n\n",
        b"\t",
        b",",
        b'"',
        b" ",
        b"\0",
        b"\xff",
        b"[" * 3000,
        b"9" * 5000,
        b"{",
        b"-",
        b"\r",
    ]
    pieces += [
        b"1e999",
        b"null",
        b"[]",
        b"\\ud800",
        "²".encode(),
        b":",
        b"#",
        b"=",
        b"/",
        b"(",
        b")",
        b"'",
        b"0",
    ]
    for _ in range(1 + pick(4)):
        start, other = pick(len(content) + 1), pick(len(content) + 1)
        new = [b"", pieces[pick(len(pieces))], bytes([pick(256)]), content[other : other + pick(40)]][pick(4)]
        content = content[:start] + new + content[start + [0, 1, pick(20), pick(2000)][pick(4)] :]
    return content


def changed_zip(content, pick):
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(stream := io.BytesIO(), "w") as new:
        chosen = old.namelist()[pick(len(old.namelist()))]
        for name in old.namelist():
            new.writestr(name, changed_bytes(old.read(name), pick) if name == chosen else old.read(name))
    return stream.getvalue()


def spec(pick):
    grids = {"crf": {"sigma": [1, 2], "kernel": "rbf"}, "window-c45": {"confidence": "none"}}
    source = sx.Source("four-cases", options={"sequences": 30})
    entries = sx.Spec(source, sx.Protocol("k-fold", [10], k=2), grids).to_dict()
    text = tomli_w.dumps(entries)
    if pick(2):
        text = changed_bytes(text.encode(), pick).decode(errors="replace")
    else:
        with suppress(TypeError, AttributeError):  # TOML has no null, and is always a table
            text = tomli_w.dumps(changed_json(entries, pick))
    loaded = sx.Spec.from_toml(text).checked()
    assert loaded.title and loaded.key and loaded.to_toml()
    if loaded.data.dataset == "four-cases" and loaded.data.options.get("sequences") in range(300):
        plan(loaded)


@cache
def files():
    texts = [path for path in sorted((TESTS / "inputs").iterdir()) if path.suffix != ".xlsx"]
    found = [(path.name, path.read_bytes()[:3000]) for path in texts]
    table = pd.DataFrame({"id": [1, 1, 2, 2], "word": list("abcd"), "size": 0.5, "tag": list("xyxy")})
    table.to_excel(workbook := io.BytesIO(), index=False)
    return [
        ("table.xlsx", workbook.getvalue()),
        *found,
        ("table.parquet", table.to_parquet(compression=None)),
        ("trees.mrg", b"(S (N a) (V b))\n" * 3),
    ]


def reader(pick):
    name, content = files()[pick(len(files()))]
    lines = content.splitlines()
    if name.endswith(".jsonl") and pick(2):
        with suppress(ValueError):
            place = pick(len(lines))
            lines[place] = json.dumps(changed_json(json.loads(lines[place]), pick)).encode()
        content = b"\n".join(lines)
    elif name.endswith(".xlsx"):
        content = changed_zip(content, pick)
    else:
        content = changed_bytes(content, pick)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_bytes(content)
        if pick(4) == 3:
            read_unlabelled(path)
        else:
            assert sx.read(path).fingerprint


TARGETS = {each.__name__: each for each in (model, study, spec, reader)}
