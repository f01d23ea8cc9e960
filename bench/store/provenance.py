"""Where a run came from: the `provenance` of `run.json`.

A run folder may be published, so nothing here names a host, a user or an absolute path.
"""

from bench.store.stored import OfArm, Stored


class Commit(Stored):
    """How some files stood in their git repository when the run started."""

    commit: str | None = None
    """The full hash. None if git does not track the files."""
    modified: bool | None = None
    """Whether any of them differed from that commit."""


class CodeVersion(Commit):
    """The capsbench that ran. It has a commit only if it ran from a checkout."""

    version: str
    """The installed package's version."""


class Checksums(Stored):
    """Digests of one regime's images and labels, as the models saw them."""

    train: str
    """Of the training and validation examples."""
    test: str
    """Of the test examples."""
    others: list[str] = []
    """Of the further test sets that conditions use."""


class Processor(Stored):
    """The CPU of the machine that started the run. Each trial names its own device too."""

    name: str
    """Its make and model."""
    features: list[str]
    """Its vector and matrix instructions, which decide the last bits of a result."""


class ReferenceInfo(Stored):
    """Another run folder, from which this run could take trials."""

    name: str
    """Its shipped name, or the end of its path. Each trial from it has this as its `reference`."""
    suite: str
    profile: str
    started: str
    code: CodeVersion
    """These four are as its own `run.json` gives them."""
    models: list[str]
    """The models of this run that it has too. The leaderboard marks the others as new."""


class ArmFingerprint(OfArm):
    """What an arm's plug-ins compute from a fixed seed."""

    values: dict[str, list[float]]
    """A few numbers for each part, such as the scores or the gradients."""


class Provenance(Stored):
    """What a reader needs to check a run, or to repeat it."""

    started: str
    """The date and time, in ISO 8601 and UTC."""
    code: CodeVersion
    """The version of capsbench."""
    suite: Commit
    """The last commit that changed the suite's file, its parents or their saved choices."""
    data: dict[str, Checksums]
    """The data's checksums, by regime."""
    processor: Processor
    """The CPU."""
    stored: int = 0
    """How many of the trials were already trained before this run, here or in a reference."""
    references: list[ReferenceInfo] = []
    """The run's references, in the order in which they were searched."""
    fingerprints: list[ArmFingerprint] = []
    """One for each arm with a plug-in. A run that uses this one as a reference compares them."""
    sources: dict[str, str] = {}
    """The SHA-256 of each plug-in file, by its path inside the folder `sources`."""
    sources_root: str = ""
    """The folder that `sources` is a copy of, relative to the run folder."""
