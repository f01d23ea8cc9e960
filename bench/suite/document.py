"""YAML as plain values, with the line that each came from."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.events import CollectionEndEvent, CollectionStartEvent
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from bench.errors import BadInput
from bench.names import fold
from bench.suite.problems import Key as Key
from bench.suite.problems import Origin as Origin

MOST_BYTES = 256 * 1024
MOST_DEPTH = 32
MOST_VALUES = 100_000  # with every alias expanded
MOST_CHARACTERS = 1_000_000  # likewise
MOST_KEY = 1024  # characters, as in YAML's own rule for plain keys
MOST_PROBLEMS = 100

_TAG = "tag:yaml.org,2002:"


@dataclass
class Document:
    """Values under check. Problems pile up, so that the user gets them together."""

    source: str
    value: Any = None
    origins: dict[Key, Origin] = field(default_factory=dict)  # by folded key
    optional: set[Key] = field(default_factory=set)  # folded keys that come from a "*"
    left_over: dict[Key, str] = field(default_factory=dict)  # folded keys, and the former `use`
    problems: list[str] = field(default_factory=list)
    faulty: set[Key] = field(default_factory=set)  # folded keys with a problem in or under them

    def origin(self, key: Key) -> Origin:
        prefixes = (folded(key[:n]) for n in range(len(key), 0, -1))
        known = (self.origins[prefix] for prefix in prefixes if prefix in self.origins)
        return next(known, Origin(self.source))

    def is_set(self, key: Key) -> bool:
        """Whether `--set` gave this very key."""
        return self.origins.get(folded(key), Origin("")).place.endswith(", --set")

    def inherit(self, source: Key, target: Key, value: Any) -> None:
        """Note that the keys of `value` under `target`, unless written there, are `source`'s."""
        for name, item in value.items() if isinstance(value, dict) else ():
            self.origins.setdefault(folded((*target, name)), self.origin((*source, name)))
            self.inherit((*source, name), (*target, name), item)

    def complain(self, key: Key, message: str) -> None:
        self.faulty.update(folded(key[:n]) for n in range(len(key) + 1))
        name = f"{'.'.join(map(str, key))}: " if key else ""
        self.add_problem(f"{self.origin(key).place}: {name}{message}")

    def add_problem(self, problem: str) -> None:
        self.problems.append(problem)
        if len(self.problems) >= MOST_PROBLEMS:
            self.problems.append(f"{self.source}: stopped looking after {MOST_PROBLEMS} problems.")
            self.raise_problems()

    @contextmanager
    def blaming(self, key: Key) -> Iterator[None]:
        """Turn BadInput from the layers below into complaints about this key."""
        try:
            yield
        except BadInput as error:
            for problem in error.problems:
                self.complain(key, problem)

    def raise_problems(self) -> None:
        if self.problems:
            raise BadInput(*dict.fromkeys(self.problems))


def folded(key: Key) -> Key:
    return tuple(map(fold, key))


def read_document(path: Path, source: str) -> Document:
    try:
        with path.open("rb") as file:
            return parse(file.read(MOST_BYTES + 1), source, path.resolve().parent)
    except OSError as error:
        raise BadInput(f"{source}: {error.strerror}.") from None


def parse(content: bytes, source: str, folder: Path | None = None) -> Document:
    if len(content) > MOST_BYTES:
        raise BadInput(f"{source}: larger than the limit of {MOST_BYTES // 1024} KB for a suite.")
    document = Document(source)
    try:
        _check_depth(content, source)
        yaml = YAML(typ="safe", pure=True)
        root = yaml.compose(content)
        document.value = root and _Walk(document, yaml, folder).value(root, (), 0)
    except MarkedYAMLError as error:
        raise BadInput(_syntax(error, content, source)) from None
    except YAMLError as error:
        cause = str(error).splitlines()[0]
        raise BadInput(f"{source}: not text ({cause}). Save it as UTF-8.") from None
    except AssertionError:  # how ruamel refuses a version
        raise BadInput(f"{source}: %YAML must name version 1.1 or 1.2. Remove the line.") from None
    except (OverflowError, ValueError) as error:  # an escape such as "\U99999999"
        raise BadInput(f"{source}: not valid YAML: {error}.") from None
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
    lines, start = content.splitlines(), error.context_mark
    # After a colon, such a space makes key and value one word, and YAML stumbles only further on.
    before = range(max(min(start.line if start else line, line - 1), 0), line)
    for number, lead in [(line, ""), *((number, ":") for number in before)]:
        for space, name in (("\t", "a tab"), ("\N{NO-BREAK SPACE}", "a no-break space")):
            if (lead + space).encode() in b"".join(lines[number : number + 1]):
                place = f"{source}:{number + 1}"
                return f"{place}: this line has {name}, which YAML forbids. Use spaces."
    context = f", {error.context} from line {start.line + 1}" if start and error.context else ""
    return f"{source}:{line + 1}: not valid YAML: {error.problem}{context}."


class _Walk:
    def __init__(self, document: Document, yaml: YAML, folder: Path | None) -> None:
        self.document, self.yaml, self.folder = document, yaml, folder
        self.count = self.characters = 0

    def locate(self, key: Key, node: Node) -> None:
        self.document.origins[folded(key)] = Origin(self.origin(node), self.folder)

    def text(self, node: Node) -> str:
        """JSON writes a character past U+FFFF as two escapes, which YAML leaves apart."""
        self.characters += len(node.value)
        if self.characters > MOST_CHARACTERS:
            raise BadInput(
                f"{self.document.source}: aliases expand past the limit of {MOST_CHARACTERS:,} "
                "characters."
            )
        try:
            return str(node.value).encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeDecodeError:
            raise BadInput(
                f"{self.origin(node)}: {node.value[:40]!a} holds half of a character. Type the "
                "character itself."
            ) from None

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
                self.locate((*key, n), item)
            return [self.value(item, (*key, n), depth + 1) for n, item in enumerate(node.value)]
        kind, text = str(node.tag).removeprefix(_TAG), self.text(node)
        if kind in ("str", "timestamp", "value"):
            return text
        try:
            if kind in ("null", "bool", "int", "float"):
                return self.yaml.constructor.construct_object(node)
        except (IndexError, KeyError, ValueError):
            pass
        raise BadInput(f"{self.origin(node)}: can't read '{text[:40]}' as {kind}. Quote it.")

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
            name = self.text(name_node)
            if len(name) > MOST_KEY:
                raise BadInput(
                    f"{self.origin(name_node)}: a key is longer than {MOST_KEY} characters."
                )
            self.locate((*key, name), name_node)
            if name in lines:
                self.document.add_problem(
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
