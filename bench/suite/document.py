"""YAML as plain values, with the line that each came from."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.events import CollectionEndEvent, CollectionStartEvent
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from bench.errors import BadInput

MOST_BYTES = 256 * 1024
MOST_DEPTH = 32
MOST_VALUES = 100_000  # with every alias expanded

Key = tuple[str | int, ...]
_TAG = "tag:yaml.org,2002:"


@dataclass
class Document:
    """Values under check. Problems pile up, so that the user gets them all at once."""

    source: str
    value: Any = None
    origins: dict[Key, str] = field(default_factory=dict)  # "suite.yaml:12", or "--set"
    problems: list[str] = field(default_factory=list)

    def complain(self, key: Key, message: str) -> None:
        origins = {_folded(known): origin for known, origin in self.origins.items()}
        prefixes = (_folded(key[:n]) for n in range(len(key), 0, -1))
        origin = next((origins[prefix] for prefix in prefixes if prefix in origins), self.source)
        name = ".".join(map(str, key))
        self.problems.append(f"{origin}: {name}: {message}" if key else f"{origin}: {message}")

    def raise_problems(self) -> None:
        if self.problems:
            raise BadInput(*dict.fromkeys(self.problems))


def fold(name: object) -> str:
    """The form in which names are compared: case and the choice of - or _ don't count."""
    return str(name).strip().casefold().replace("-", "_")


def _folded(key: Key) -> Key:
    return tuple(map(fold, key))


def match(name: object, known: Iterable[str]) -> str | None:
    """The known name that the user means: the same one, or the only one that folds alike."""
    names = list(known)
    alike = [other for other in names if fold(other) == fold(name)]
    return str(name) if name in names else alike[0] if len(alike) == 1 else None


def read_document(path: Path, source: str) -> Document:
    try:
        with path.open("rb") as file:
            return parse(file.read(MOST_BYTES + 1), source)
    except OSError as error:
        raise BadInput(f"{source}: {error.strerror}.") from None


def parse(content: bytes, source: str) -> Document:
    if len(content) > MOST_BYTES:
        raise BadInput(f"{source}: larger than the limit of {MOST_BYTES // 1024} KB for a suite.")
    document = Document(source)
    try:
        _check_depth(content, source)
        yaml = YAML(typ="safe", pure=True)
        root = yaml.compose(content)
        document.value = root and _Walk(document, yaml).value(root, (), 0)
    except MarkedYAMLError as error:
        raise BadInput(_syntax(error, content, source)) from None
    except YAMLError as error:
        cause = str(error).splitlines()[0]
        raise BadInput(f"{source}: not text ({cause}). Save it as UTF-8.") from None
    return document


def _check_depth(content: bytes, source: str) -> None:
    depth = 0
    for event in YAML(typ="safe", pure=True).parse(content):
        depth += isinstance(event, CollectionStartEvent) - isinstance(event, CollectionEndEvent)
        if depth > MOST_DEPTH:
            raise _too_deep(f"{source}:{event.start_mark.line + 1}")


def _too_deep(origin: str) -> BadInput:
    return BadInput(f"{origin}: nested deeper than the limit of {MOST_DEPTH} levels.")


def _syntax(error: MarkedYAMLError, content: bytes, source: str) -> str:
    line = (error.problem_mark or error.context_mark).line
    typed = b"".join(content.splitlines()[line : line + 1])
    for character, name in (("\t", "a tab"), ("\N{NO-BREAK SPACE}", "a no-break space")):
        if character.encode() in typed:
            return f"{source}:{line + 1}: this line has {name}, which YAML forbids. Use spaces."
    start = error.context_mark
    context = f", {error.context} from line {start.line + 1}" if start and error.context else ""
    return f"{source}:{line + 1}: not valid YAML: {error.problem}{context}."


class _Walk:
    def __init__(self, document: Document, yaml: YAML) -> None:
        self.document, self.yaml, self.count = document, yaml, 0

    def origin(self, node: Node) -> str:
        return f"{self.document.source}:{node.start_mark.line + 1}"

    def value(self, node: Node, key: Key, depth: int) -> Any:
        self.count += 1
        if depth > MOST_DEPTH:
            raise _too_deep(self.origin(node))
        if self.count > MOST_VALUES:
            raise BadInput(
                f"{self.document.source}: aliases expand past the limit of {MOST_VALUES:,} values."
            )
        if isinstance(node, MappingNode):
            return self.mapping(node, key, depth + 1)
        if isinstance(node, SequenceNode):
            for n, item in enumerate(node.value):
                self.document.origins[(*key, n)] = self.origin(item)
            return [self.value(item, (*key, n), depth + 1) for n, item in enumerate(node.value)]
        kind = str(node.tag).removeprefix(_TAG)
        if kind in ("str", "timestamp", "value"):
            return node.value
        try:
            if kind in ("null", "bool", "int", "float"):
                return self.yaml.constructor.construct_object(node)
        except (KeyError, ValueError):
            pass
        raise BadInput(f"{self.origin(node)}: can't read '{node.value[:40]}' as {kind}. Quote it.")

    def mapping(self, node: MappingNode, key: Key, depth: int) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        lines: dict[str, int] = {}
        for name_node, item in node.value:
            if not isinstance(name_node, ScalarNode):
                raise BadInput(f"{self.origin(name_node)}: a key must be a plain name.")
            if name_node.tag == _TAG + "merge":
                merged = self.merged(item, key, depth) | merged
                continue
            name = name_node.value
            self.document.origins[(*key, name)] = self.origin(name_node)
            if name in lines:
                self.document.problems.append(
                    f"{self.origin(name_node)}: duplicate key '{name}', first on line "
                    f"{lines[name]}. Remove or rename one."
                )
            lines[name] = name_node.start_mark.line + 1
            own[name] = self.value(item, (*key, name), depth)
        return merged | own

    def merged(self, node: Node, key: Key, depth: int) -> dict[str, Any]:
        result: dict[str, Any] = {}
        for part in node.value if isinstance(node, SequenceNode) else [node]:
            if not isinstance(part, MappingNode):
                raise BadInput(f"{self.origin(part)}: `<<` takes a map, or a list of maps.")
            result = self.value(part, key, depth) | result
        return result
