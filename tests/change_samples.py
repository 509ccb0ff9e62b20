"""A small project with a past, for the tests of `sdp check`."""


def function(name, branches, first="total = 0"):
    """Python source of a function whose complexity is `branches + 1`."""
    body = "".join(
        f"    if {name}_value > {n}:\n        total += {name}_step({n})\n" for n in range(branches)
    )
    return f"def {name}({name}_value):\n    {first}\n{body}    return total\n\n\n"


def guard(number):
    return f"    if packet.kind_{number} is None:\n        raise Malformed{number}(packet)\n"


def parser(guards, tail="packet.body"):
    checks = "".join(map(guard, guards))
    return (
        f"def parse(packet):\n    size = len(packet)\n{checks}    log(size)\n    return {tail}\n\n\n" + CALM
    )


CALM = "def describe(thing):\n" + "".join(f"    print(thing.part_{n})\n" for n in range(12))
GUARDS = range(5)


def grow(repo):
    """`parse` is fixed five times, and schema.py never changes without its test. Gives the fixes."""
    others = {f"app/part{n}.py": function(f"part{n}", 1) for n in range(8)}
    repo.commit("Start", {"app/parser.py": parser([]), "README.md": "App\n", **others})
    fixes = []
    for n in GUARDS:
        repo.commit(f"Add field {n}", schema(n + 1), days=5)
        fixes.append(
            repo.commit(f"Fix crash on packets of kind {n}", {"app/parser.py": parser(GUARDS[: n + 1])})
        )
    for n in range(24):
        name = f"part{n % 8}"
        repo.commit(f"Add option {n}", {f"app/{name}.py": function(name, 1, f"total = {n + 1}")}, days=3)
    return fixes


def schema(fields):
    return {
        "app/schema.py": "".join(f"FIELD_{n} = {n}\n" for n in range(fields)),
        "tests/test_schema.py": "".join(f"assert FIELD_{n} == {n}\n" for n in range(fields)),
    }


RISKY_EDIT = {"app/parser.py": parser(GUARDS, "packet.body.strip()")}
COMPLEX_FILE = {"app/tangle.py": function("tangle", 20)}


def findings(repo, *arguments, **options):
    return repo.json("check", *arguments, **options)["findings"]


def rules(repo, *arguments, **options):
    return [finding["rule"] for finding in findings(repo, *arguments, **options)]
