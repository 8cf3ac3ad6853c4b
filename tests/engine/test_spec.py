import pytest

from seqexplore.core.errors import InputError
from seqexplore.data.splits import Protocol
from seqexplore.engine.grids import format_values, parse_values
from seqexplore.engine.source import Source
from seqexplore.engine.spec import Spec
from seqexplore.learners.registry import FAMILIES, family


def test_a_spec_survives_toml():
    grids = {"crf": {"sigma": [0.5, 2], "bias": False}, "window-c45": {"confidence": [0.25, None]}, "hmm": {}}
    source = Source("four-cases", options={"noise": 0.1})
    spec = Spec(source, Protocol("k-fold", (100, 50), k=3), grids, 7, "item_error").checked()
    again = Spec.from_toml(spec.to_toml()).checked()
    assert again.to_dict() == spec.to_dict()
    assert again.grids["window-c45"]["confidence"] == [0.25, None]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_spec_s_files_are_found_beside_it(tmp_path, encoding):
    text = '[data]\r\nfile = "é.conll"\r\n[data.options]\r\ntest = "b.conll"\r\n'
    (tmp_path / "spec.toml").write_bytes(text.encode(encoding))
    data = Spec.load(tmp_path / "spec.toml").data
    assert (data.file, data.options["test"]) == (str(tmp_path / "é.conll"), str(tmp_path / "b.conll"))


def test_a_spec_from_nowhere_may_not_name_a_file():
    with pytest.raises(InputError, match="names a file"):
        Spec.from_toml('[data]\nfile = "words.conll"')


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[data", "line 1|end of document"),
        ("", "needs either dataset"),
        ('format = "1"\n[data]\ndataset = "digits"', "Write format = 1"),
        ('format = 9\n[data]\ndataset = "digits"', "Upgrade"),
        ('[data]\ndataset = "digits"\n[protocol]\nfolds = 3', "no entry 'folds'"),
        ('[data]\ndataset = "digits"\n[learners.cfr]', "no learner called 'cfr'"),
        ('[data]\ndataset = "digits"\n[learners.crf]\nC = 1', "no parameter 'C'"),
        ('[data]\ndataset = "digits"\n[learners.crf]\nsigma = [-1]', "sigma is -1"),
        ('[data]\ndataset = "digits"\n[learners.crf]\nsigma = []', "0 values"),
        ('learners = ["crf"]\n[data]\ndataset = "digits"', "a table of values"),
    ],
)
def test_a_faulty_spec_is_refused_with_the_place(text, message):
    with pytest.raises(InputError, match=message):
        Spec.from_toml(text).checked()


def test_typed_values():
    assert parse_values(family("crf"), "sigma", "1e-1; 2,2.0  3") == [0.1, 2.0, 3.0]
    assert parse_values(family("crf"), "input_context", "0..2, Auto") == [0, 1, 2, "auto"]
    with pytest.raises(InputError, match="sigma is 'big'"):
        parse_values(family("crf"), "sigma", "1, big")


def test_every_default_and_default_grid_can_be_typed_back():
    for learner in FAMILIES.values():
        for name, declared in learner.parameters.items():
            for values in filter(None, [(declared.default,), declared.grid, *declared.grid_for.values()]):
                assert parse_values(learner, name, format_values(values)) == list(values)
