"""Controls that change how an upload is read. Each change is saved with the upload at once."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from seqexplore.core.errors import InputError
from seqexplore.core.limits import MAX_SEQUENCE_LENGTH
from seqexplore.core.wording import upper_first
from seqexplore.data.inputs import Inputs
from seqexplore.data.reading.columns.roles import Roles
from seqexplore.data.reading.formats.registry import FORMATS
from seqexplore.data.reading.options import SEPARATORS
from seqexplore.learners.registry import family
from seqexplore.ui.session.uploads import File, Upload
from seqexplore.ui.widgets.show import plain, plain_problem

_PARTS = {"train": "Training data", "validation": "Validation data", "test": "Test data"}
_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Windows Western",
    "cp1250": "Windows Central European",
    "cp1251": "Windows Cyrillic",
    "cp1253": "Windows Greek",
    "cp1254": "Windows Turkish",
    "cp1255": "Windows Hebrew",
    "cp1256": "Windows Arabic",
    "latin-1": "Latin-1",
    "mac-roman": "Mac Roman",
    "gb18030": "Chinese (GB)",
    "big5": "Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean",
}
_LAYOUT: dict[str, tuple[str, dict[Any, str]]] = {
    "format": ("Format", {name: each.title for name, each in FORMATS.items()}),
    "encoding": ("Encoding", _ENCODINGS),
    "separator": ("Separator", {name: name.capitalize() for name in SEPARATORS} | {"/": "/", "_": "_"}),
    "quoted": ("Quotes", {True: "Protect cells", False: "Ordinary characters"}),
    "decimal": ("Decimal mark", {".": "Point", ",": "Comma"}),
    "header": ("Header row", {True: "Names the columns", False: "There is none"}),
}
_TEMPLATE = {
    "words": ("input_context", "affixes", "word_shape", "ngrams", "features"),
    "symbols": ("input_context", "ngrams", "features"),
}


def saving(change: Callable[[], object]) -> None:
    """Make a change from a callback, where an error would reach the visitor as a traceback."""
    try:
        change()
    except InputError as error:
        st.session_state["upload-problem"] = str(error)


def show_problem() -> None:
    if problem := st.session_state.pop("upload-problem", None):
        st.error(plain_problem(problem), icon=":material/error:")


def file_drop(label: str, key: str, keep: Callable[[list[File]], object], several: bool = True) -> None:
    """An uploader that hands its files over and is then empty again, so they are not held in memory."""
    turn = st.session_state.setdefault(f"{key}-turn", 0)

    def take() -> None:
        given = st.session_state[f"{key}-{turn}"]
        st.session_state[f"{key}-turn"] += 1
        if given:
            saving(lambda: keep([(file.name, file.getvalue()) for file in (given if several else [given])]))

    with st.container(key=key):
        st.file_uploader(label, accept_multiple_files=several, key=f"{key}-{turn}", on_change=take)


def role_controls(
    upload: Upload, columns: dict[str, str], roles: Roles | None, labelled: bool = True
) -> None:
    found = upload.options if roles is None else vars(roles)
    titles = {"": "None"} | {name: f"{name}: {each} …" if each else name for name, each in columns.items()}
    one = partial(st.selectbox, placeholder="None", format_func=titles.get)

    def option(name: str, several: bool = False) -> dict[str, Any]:
        given = (found.get(name) or ()) if several else [found.get(name)]
        known = [column for column in given if column in columns]
        changing = replace(upload, options=fixed | upload.options) if name == "features" else upload
        return _option(changing, name, known if several else next(iter(known), None))

    # Saved with any change of features, so that a dropped feature is not then detected as the tokens or id.
    fixed = {} if roles is None else {"token": roles.token or "", "sequence": list(roles.sequence)}

    cells = iter(st.columns(4 if labelled else 2))
    if labelled:
        with next(cells):
            one("Label", columns, help="The column that learners are to predict.", **option("label"))
    with next(cells):
        one("Tokens", ["", *columns], help="The words or letters, if items have any.", **option("token"))
    next(cells).multiselect(
        "Sequence id",
        columns,
        placeholder="None",
        help="Rows with the same id form one sequence. With none, the file's own layout divides them.",
        **option("sequence", several=True),
    )
    if labelled:
        next(cells).multiselect(
            "Feature columns",
            columns,
            placeholder="None",
            help="Further columns that learners may look at. New data must have them too.",
            **option("features", several=True),
        )


def group_control(upload: Upload, columns: dict[str, str], in_use: str | None) -> None:
    st.selectbox(
        "Group",
        ["", *columns],
        index=None,
        format_func=lambda name: name or "No groups",
        placeholder=f"Detected: {in_use or 'none'}",
        help="Sequences of one subject, speaker, document or file resemble each other. A group stays on one "
        "side of every split, so that the test shows how a learner does on a new one.",
        width=340,
        **_bound(f"{upload.name}-group", upload.options.get("group"), partial(upload.with_option, "group")),
    )


def kind_controls(upload: Upload, columns: dict[str, str], roles: Roles) -> None:
    def set_numeric(numeric: list[str]) -> None:
        nominal = [name for name in roles.features if name not in numeric]
        # List the features too: `with_option` can then take a column out of them when it gets another role.
        upload.changed(
            options=upload.options
            | {"numeric": numeric, "nominal": nominal, "features": list(roles.features)}
        )

    numbers, split = st.columns([3, 1])
    numbers.multiselect(
        "Feature columns that are numbers",
        roles.features,
        placeholder="None",
        help="A number has a size. Any other column is nominal: its values are names, equal or not.",
        **_bound(f"{upload.name}-numeric", list(roles.numeric), set_numeric),
    )
    split.selectbox(
        "Split column",
        ["", *columns],
        format_func=lambda name: name or "None",
        disabled=len(upload.files) > 1,
        help="A column that says train, validation or test. With none, sequences are split at random.",
        **_option(upload, "split", roles.split or ""),
    )


def layout_controls(upload: Upload) -> None:
    cells = iter([cell for _ in range(3) for cell in st.columns(3)])
    for name, (label, titles) in _LAYOUT.items():
        next(cells).selectbox(
            label,
            list(titles),
            index=None,
            format_func=titles.__getitem__,
            placeholder="Detect",
            **_option(upload, name),
        )
    next(cells).number_input(
        "Lines to skip at the top", 0, 10_000, None, placeholder="Detect", **_option(upload, "skip")
    )
    next(cells).text_input(
        "Sheet of a workbook",
        placeholder="Detect",
        **_bound(
            f"{upload.name}-sheet",
            upload.options.get("sheet", ""),
            lambda sheet: upload.with_option("sheet", sheet or None),
        ),
    )
    if upload.options:
        st.button("Detect everything again", on_click=saving, args=(lambda: upload.changed(options={}),))


def cut_control(upload: Upload) -> None:
    st.number_input(
        "Cut sequences into pieces of this many items",
        1,
        MAX_SEQUENCE_LENGTH,
        None,
        placeholder="Do not cut",
        help="One long recording cannot be split into training and test data until it is cut.",
        width=340,
        **_option(upload, "cut"),
    )


def file_controls(upload: Upload) -> None:
    if len(upload.files) > 1:
        for cell, file in zip(st.columns(3), sorted(upload.files.values()), strict=False):
            part = next(part for part, name in upload.files.items() if name == file)
            state = _bound(f"{upload.name}-part-{file}", part, partial(upload.with_part, file))
            cell.selectbox(plain(file), list(_PARTS), format_func=_PARTS.__getitem__, **state)
        st.button(
            "These are recordings, not parts",
            help="Join the files into one dataset, which is then split at random.",
            on_click=saving,
            args=(upload.as_recordings,),
        )
    if len(upload.files) < len(_PARTS):
        file_drop("Add a test or validation file with the same columns", "more-files", upload.with_files)


def template_controls(upload: Upload, inputs: Inputs) -> None:
    has_text = inputs.text is not None
    names = _TEMPLATE.get(inputs.kind, _TEMPLATE["words"] if has_text else ("input_context",))
    for cell, name in zip(st.columns(5), names, strict=False):
        declared = family("crf").parameter(name)
        numbers = range(int(declared.low or 0), min(int(declared.high or -1), 10) + 1)

        def save(value: Any, name: str = name, default: Any = declared.default) -> None:
            others = {key: each for key, each in upload.template.items() if key != name}
            upload.changed(template=others if value == default else others | {name: value})

        cell.selectbox(
            plain(upper_first(declared.title)),
            [*declared.choices, *numbers],
            format_func=lambda value: ("yes" if value else "no") if isinstance(value, bool) else str(value),
            help=plain(declared.help),
            **_bound(f"{upload.name}-template-{name}", upload.template.get(name, declared.default), save),
        )


def _option(upload: Upload, name: str, shown: Any = None) -> dict[str, Any]:
    is_role = name in Roles.__annotations__
    value = shown if is_role else upload.options.get(name)
    return _bound(f"{upload.name}-{name}", value, partial(upload.with_option, name))


def _bound(key: str, value: Any, save: Callable[[Any], object]) -> dict[str, Any]:
    """Show the saved value in a widget, and save what the visitor makes of it."""
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: saving(lambda: save(st.session_state[key]))}
