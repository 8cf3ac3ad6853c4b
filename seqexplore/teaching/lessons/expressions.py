"""The sums and conditions of a lesson file, such as `crf.test < hmm.test - 0.01`.

Python's parser reads them, but Python never runs them. They are worked out here, and can only name what
the lesson measured, add, compare, and use the functions that the lesson is given.
"""

import ast
import inspect
import math
import operator
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from seqexplore.analysis.estimates import ROUNDING, Estimate
from seqexplore.core.errors import InputError
from seqexplore.engine.storage.trial import format_value
from seqexplore.teaching.lessons.slips import at, require_among

_LONGEST = 300  # characters
_SUMS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda above, below: above / below if below else math.nan,
}
# The signs of left minus right for which each comparison holds.
_SIGNS = {ast.Lt: [-1], ast.LtE: [-1, 0], ast.Eq: [0], ast.GtE: [0, 1], ast.Gt: [1], ast.NotEq: [-1, 1]}
_WORDS = {"true": True, "false": False, "none": None}
_GRAMMAR = "Use names, numbers, + - * /, < <= == != >= >, and, or, not, and the lessons' functions."


class Share(float):
    """A number that is written as a percentage."""


class Subject:
    """Something with measured parts, such as a model with its losses."""

    title: str

    def part(self, name: str) -> Any:
        raise NotImplementedError


class Vocabulary(NamedTuple):
    """All that an expression may name, so that a slip is found before anything is trained."""

    values: Mapping[str, Mapping[Any, str]]  # each with its options and their labels, if it has options
    subjects: Mapping[str, Collection[str]]  # each with its parts
    models: Collection[str]  # the subjects that functions can compare
    functions: Mapping[str, Callable[..., Any]]


@dataclass(frozen=True)
class Expression:
    tree: ast.expr
    place: str
    vocabulary: Vocabulary

    @classmethod
    def read(cls, text: str, place: str, vocabulary: Vocabulary) -> "Expression":
        text = " ".join(text.split()).translate(str.maketrans("“”‘’−", "\"\"''-"))
        with at(place):
            if len(text) > _LONGEST:
                raise InputError(f"This has over {_LONGEST} characters. Name some of it under [values].")
            try:
                tree = ast.parse(text, mode="eval").body
            except (SyntaxError, ValueError, MemoryError) as error:
                raise InputError(f"“{text}” cannot be read. {_GRAMMAR}") from error
            _check(tree, vocabulary)
        return cls(tree, place, vocabulary)

    def value(self, look_up: Callable[[str], Any]) -> Any:
        with at(self.place):
            try:
                return self._value(self.tree, look_up)
            except (TypeError, ValueError, OverflowError) as error:
                if isinstance(error, InputError):
                    raise
                raise InputError(
                    f"“{ast.unparse(self.tree)}” mixes values that do not go together. Add and compare "
                    "only numbers, and only add or subtract a difference()."
                ) from error

    def words(self, look_up: Callable[[str], Any]) -> str:
        """Its value for a sentence. A control or the answer is quoted as the student sees it."""
        value, labels = self.value(look_up), self.vocabulary.values.get(ast.unparse(self.tree))
        return labels[value] if labels and value in labels else in_words(value)

    def holds(self, look_up: Callable[[str], Any]) -> bool:
        return _is_true(self.value(look_up))

    def _value(self, node: ast.expr, look_up: Callable[[str], Any]) -> Any:
        def value(inner: ast.expr) -> Any:
            return self._value(inner, look_up)

        match node:
            case ast.Name(id=name):
                return _WORDS[name] if name in _WORDS else look_up(name)
            case ast.Attribute(value=subject, attr=part):
                return value(subject).part(part)
            case ast.Call(func=ast.Name(id=name), args=arguments):
                return self.vocabulary.functions[name](*map(value, arguments))
            case ast.UnaryOp(op=ast.Not(), operand=inner):
                return not _is_true(value(inner))
            case ast.UnaryOp(operand=inner):
                return _sum(0, ast.Sub(), value(inner))
            case ast.BinOp(left=left, op=sign, right=right):
                return _sum(value(left), sign, value(right))
            case ast.BoolOp(op=joint, values=parts):
                return (all if isinstance(joint, ast.And) else any)(_is_true(value(each)) for each in parts)
            case ast.Compare(left=left, ops=signs, comparators=rest):
                pairs = zip(signs, pairwise(map(value, [left, *rest])), strict=True)
                return all(_compares(first, sign, second) for sign, (first, second) in pairs)
        return ast.literal_eval(node)


def in_words(value: Any) -> str:
    """A value as a sentence quotes it."""
    if isinstance(value, Subject):
        return value.title
    if isinstance(value, Estimate):
        return value.points()
    if isinstance(value, float) and math.isnan(value):
        return "not defined"
    if isinstance(value, Share):
        return f"{value:z.1%}".replace("-", "−")
    return format_value(float(f"{value:.4g}") if isinstance(value, float) else value)


def _is_true(value: Any) -> bool:
    if isinstance(value, Estimate):
        return bool(value.sign)
    return bool(value) and not (isinstance(value, float) and math.isnan(value))


def _sum(left: Any, sign: ast.operator, right: Any) -> Any:
    if not all(isinstance(each, int | float | Estimate) for each in (left, right)):
        raise TypeError
    if isinstance(sign, ast.Mult) and Estimate in (type(left), type(right)):
        raise TypeError
    if isinstance(right, Estimate) and isinstance(sign, ast.Add):
        left, right = right, left
    result = _SUMS[type(sign)](left, right)
    # A product is a plain number, so that 100 * loss is not written as a percentage again.
    is_share = Share in (type(left), type(right)) and not isinstance(sign, ast.Mult)
    return Share(result) if is_share and isinstance(result, float) else result


def _compares(left: Any, sign: ast.cmpop, right: Any) -> bool:
    """A difference with an interval is above a number only where all of its interval is."""
    are_numbers = all(isinstance(each, int | float | Estimate) for each in (left, right))
    if not are_numbers and isinstance(sign, ast.Eq | ast.NotEq):
        return (left == right) == isinstance(sign, ast.Eq)
    gap = _sum(left, ast.Sub(), right)
    if isinstance(gap, Estimate):
        return gap.sign in _SIGNS[type(sign)]
    return not math.isnan(gap) and int(gap > ROUNDING) - int(gap < -ROUNDING) in _SIGNS[type(sign)]


def _check(node: ast.expr, vocabulary: Vocabulary) -> None:
    match node:
        case ast.Constant(value=str() | int() | float()):
            pass
        case ast.Name(id=name):
            if name not in _WORDS:
                require_among(name, [*vocabulary.subjects, *vocabulary.values], "name")
        case ast.Attribute(value=ast.Name(id=name), attr=part):
            require_among(name, vocabulary.subjects, "model")
            require_among(part, vocabulary.subjects[name], f"value of {name} called")
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
            _check_call(name, arguments, vocabulary)
        case ast.UnaryOp(op=ast.Not() | ast.USub(), operand=inner):
            _check_numbers([inner], vocabulary)
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _SUMS:
            _check_numbers([left, right], vocabulary)
        case ast.BoolOp(values=parts):
            _check_numbers(parts, vocabulary)
        case ast.Compare(left=left, ops=[ast.Eq() | ast.NotEq()], comparators=[right]):
            for one, other in ((left, right), (right, left)):
                _check(one, vocabulary)
                options = vocabulary.values.get(one.id) if isinstance(one, ast.Name) else None
                if options and isinstance(other, ast.Constant):
                    require_among(other.value, options, f"{ast.unparse(one)} called")
        case ast.Compare(left=left, ops=signs, comparators=rest) if set(map(type, signs)) <= set(_SIGNS):
            _check_numbers([left, *rest], vocabulary)
        case _:
            raise InputError(f"A lesson cannot work out “{ast.unparse(node)}”. {_GRAMMAR}")


def _check_numbers(nodes: list[ast.expr], vocabulary: Vocabulary) -> None:
    for node in nodes:
        if isinstance(node, ast.Name) and node.id in vocabulary.subjects:
            example = next(iter(vocabulary.subjects[node.id]))
            raise InputError(f"{node.id} is not a number. Name one of its values, as in {node.id}.{example}.")
        _check(node, vocabulary)


def _check_call(name: str, arguments: list[ast.expr], vocabulary: Vocabulary) -> None:
    require_among(name, vocabulary.functions, "function")
    wanted = inspect.signature(vocabulary.functions[name]).parameters
    if len(arguments) != len(wanted):
        raise InputError(f"{name} takes {len(wanted)}, as in {name}({', '.join(wanted)}). Give that many.")
    for argument, parameter in zip(arguments, wanted.values(), strict=True):
        if issubclass(parameter.annotation, Subject):
            require_among(ast.unparse(argument), vocabulary.models, "model")
        else:
            _check_numbers([argument], vocabulary)
