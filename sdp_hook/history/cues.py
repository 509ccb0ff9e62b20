"""Families of words that mean the same thing in a commit message.

A few thousand labelled messages show each rare word once or never; its family is what gets a weight.
"""

_FAMILIES = {
    "fix": """fix fixes fixed fixing bugfix bugfixes bugfixing hotfix hotfixes quickfix buildfix fxied fiix
        repair repairs repaired repairing unbreak workaround workarounds correctif corrige corrigido
        corregido corrigir correção corrección behoben korrigiert исправлен исправлена исправлено
        исправление исправил фикс 修复 修正 수정""",
    "correct": """correct corrects corrected correcting correction corrections resolve resolves resolved
        solve solves solved solving plug cure rectify remedy mend""",
    "bug": "bug bugs buggy defect defects regression regressions regressed glitch flaw cve vulnerability",
    "symptom": """crash crashes crashed crashing segfault segfaults segv sigsegv segmentation coredump npe
        npes nullpointerexception nullreferenceexception nullpointer nullref nre classcastexception cce
        concurrentmodificationexception aioobe ioobe indexoutofboundsexception stackoverflowerror
        arrayindexoutofboundsexception typeerror keyerror attributeerror indexerror unboundlocalerror
        nameerror nomethoderror recursionerror unicodedecodeerror unicodeencodeerror leak leaks leaked
        leaking leakage memleak deadlock deadlocks deadlocked livelock lockup race races racy hang hangs
        hanging hung stuck freezes overflow overflows overflowing underflow overrun overread corrupt
        corrupts corrupted corrupting corruption oops panic panics uninitialized uninitialised dereference
        dereferencing deref dangling infinite endless uaf xss traversal oob oom garbled""",
    "wrong": """wrong wrongly incorrect incorrectly broken broke breakage erroneous erroneously mistake
        mistakenly accidentally accidental inadvertently improper improperly bogus spurious faulty
        unexpected unexpectedly unintended unintentionally mismatch miscalculation forgot forgotten
        unhandled uncaught malformed stale lost misbehaving inverted""",
    "failure": """fail fails failed failing failure failures error errors exception exceptions throws thrown
        problem problems breaks invalid bad unable cannot can't couldn't flaky fault""",
    "properly": "correctly properly proper right reliably gracefully safely",
    "guard": """prevent prevents prevented preventing avoid avoids avoided avoiding guard guards ensure ensures
        sure protect handle handles check checks don't dont never stop restore restores respect honor honour
        preserve catch escape sanitize reset tolerate""",
    "negation": "not doesn't doesnt didn't isn't aren't wasn't weren't won't wouldn't shouldn't",
    "condition": "when if after before while during upon unless",
    "cause": "cause causes caused causing leads leading resulted resulting otherwise triggered introduced",
    "absence": "missing missed null nil empty undefined none zero twice double duplicate negative",
    "cosmetic": """typo typos tyop spelling spellings misspelling misspellings misspelled grammar grammatical
        wording punctuation capitalization whitespace whitespaces indentation indent indents formatting
        codestyle style styling lint lints linter linting clippy checkstyle checkpatch checksrc flake8 pep8
        eslint rustfmt gofmt fmt vet golint prettier codespell findbugs spotbugs mypy offense offenses
        warning warnings nit nits cosmetic cosmetics comment comments copyright license licence
        deprecation deprecations conflict conflicts""",
    "docs": """doc docs documentation document documented javadoc javadocs docstring docstrings kdoc godoc
        rustdoc phpdoc jsdoc docblock doxygen kerneldoc readme changelog manpage tutorial faq""",
    "test": "test tests testing testcase testcases unittest unittests spec specs coverage ci",
    "feature": """add adds added adding implement implements implemented implementing implementation
        introduce introduces support supports new feature features feat allow allows enable provide expose
        create created initial extend enhancement""",
    "upkeep": """refactor refactored refactoring refactorings rename renamed renaming move moved moving cleanup
        cleanups clean cleaned simplify simplified tidy polish polishing unused obsolete redundant
        unnecessary deprecate deprecated extract split convert consolidate optimize optimise optimization
        bump upgrade upgraded release version prepare""",
}

FAMILY_OF = {word: family for family, words in _FAMILIES.items() for word in words.split()}
FAMILY_OF |= {
    " ".join(pair.split()): family
    for family, pairs in {
        "fix": "work around",
        "symptom": """false positive, false positives, false negative, false negatives, after free, double free,
            by zero, of bounds, null pointer, data loss, by one, not working, doesn't work, not work""",
        "cosmetic": "coding style, merge conflict, review feedback, dead link, broken link, broken links",
    }.items()
    for pair in pairs.split(",")
}
