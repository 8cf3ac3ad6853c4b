"""What a release promised is still there. After adding to the interface: python -m tests.test_interface"""

import os
import re
import tempfile
import textwrap
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest

import seqexplore as sx
from tests import interface_probes as probes

RECORD = Path(__file__).with_name("interface.txt")
HEADER = """\
# What the releases promised. tests/test_interface.py adds to this file; nothing is ever taken out.
# 1:name=value  an argument that can be given second, with its default
# * and **      further arguments and further keywords
# view/fit      a URL parameter, and a word that it takes
"""
PROBES = {each.__name__: each for each in (probes.calls, probes.commands, probes.names)}
PROBES |= {"objects": probes.objects, "columns": probes.columns}
PROBES |= {
    f"page {page}": partial(lambda page: probes.url_parameters(page) | probes.url_defaults(page), page)
    for page in probes.LINKS
}


def promised():
    """For each probe, each name with its parts."""
    sections = re.findall(r"^\[(.+)\]\n((?:.+\n)*)", RECORD.read_text(), re.MULTILINE)
    return {
        section: {
            name: parts.split() for name, parts in re.findall(r"^(\S.*?):((?: .*)?(?:\n .*)*)$", text, re.M)
        }
        for section, text in sections
    }


def promises_kept_by(part):
    """An argument may gain a default, and a keyword may gain a position."""
    forms = {part, re.sub(r"^\d+:", "", part)}
    return forms | {form.partition("=")[0] for form in forms}


def broken(section):
    today, faults = PROBES[section](), []
    for name, parts in promised()[section].items():
        if name not in today:
            faults.append(f"{name} has gone")
            continue
        kept = set().union(*map(promises_kept_by, today[name]))
        faults += [f"{name} has lost {part}" for part in parts if part not in kept]
        if name.endswith("()") or section == "commands":
            required = [part for part in today[name] if "=" not in part and "*" not in part]
            faults += [f"{name} now needs {p}" for p in required if not promises_kept_by(p) & set(parts)]
    return faults


@pytest.mark.parametrize("section", PROBES)
def test_every_promise_is_kept(section):
    assert promised()[section]
    assert broken(section) == []


@pytest.mark.parametrize(
    ("changed", "faults"),
    [
        (lambda results, measure=None, more=1: None, []),
        (lambda results=None, measure=None: None, []),
        (lambda results: None, ["has lost 1:measure=None"]),
        (lambda results, measure="item_error": None, ["has lost 1:measure=None"]),
        (lambda results, *, measure=None: None, ["has lost 1:measure=None"]),
        (lambda results, measure=None, *, size: None, ["now needs size"]),
    ],
)
def test_only_additions_to_a_function_pass(changed, faults, monkeypatch):
    monkeypatch.setitem(vars(sx), "leaderboard", changed)
    assert broken("calls") == [f"sx.leaderboard() {fault}" for fault in faults]


def test_a_changed_default_of_a_class_fails(monkeypatch):
    monkeypatch.setitem(sx.CRF.__init__.__kwdefaults__, "affixes", 9)
    assert broken("calls") == [f"sx.CRF() has lost affixes={sx.CRF.parameters()['affixes'].default}"]


def test_a_changed_default_of_a_learner_fails(monkeypatch):
    hmm = probes.FAMILIES["hmm"]
    parameters = {**hmm.parameters, "alpha": replace(hmm.parameters["alpha"], default=0.15)}
    monkeypatch.setitem(probes.FAMILIES, "hmm", replace(hmm, parameters=parameters))
    assert broken("names") == ["learner hmm has lost alpha=0.1"]


def test_a_changed_default_of_a_flag_fails(monkeypatch):
    monkeypatch.setattr(probes.cli.reproduce, "__defaults__", (None, "rbf", None, None))
    assert broken("commands") == ["seqexplore reproduce has lost --kernel='linear'"]


def test_a_lost_method_fails(monkeypatch):
    monkeypatch.delattr(type(probes.examples().sweep), "only")
    assert broken("objects") == ["Results has lost only", "Results.only() has gone"]


def test_a_renamed_column_fails(monkeypatch):
    leaderboard = sx.leaderboard
    monkeypatch.setitem(
        vars(sx), "leaderboard", lambda results: leaderboard(results).rename(columns={"test_loss": "loss"})
    )
    assert broken("columns") == ["columns of sx.leaderboard has lost test_loss"]


def test_a_renamed_url_parameter_or_another_default_fails(monkeypatch):
    from seqexplore.ui.widgets import controls

    def changed(label, key, default, *limits, number=controls.number, **widget):
        return number(label, key.replace("fold", "draw"), 7 if key == "seed" else default, *limits, **widget)

    monkeypatch.setattr(controls, "number", changed)
    assert broken("page data") == [
        "/data has lost fold",
        "defaults of /data has lost fold=0",
        "defaults of /data has lost seed=0",
    ]


def record():
    recorded, lines = promised(), [HEADER]
    for section, probe in PROBES.items():
        lines.append(f"[{section}]")
        entries = recorded.get(section, {})
        for name, parts in probe().items():
            entries[name] = list(dict.fromkeys([*entries.get(name, []), *parts]))
        for name, parts in entries.items():
            text = " ".join([f"{name}:", *parts])
            lines += textwrap.wrap(
                text, 110, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
            )
        lines.append("")
    RECORD.write_text("\n".join(lines))


if __name__ == "__main__":
    os.environ["SEQEXPLORE_AUTORUN_SECONDS"] = "0"  # as in the tests, or results would pass for defaults
    with tempfile.TemporaryDirectory() as os.environ["SEQEXPLORE_HOME"]:
        record()
