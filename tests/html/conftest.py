import shutil

import pytest
from project import make_project

_QUIET = ("gpu", "quic", "background-networking", "component-update", "sync")


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=[f"--disable-{part}" for part in _QUIET])


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page offline. An error, a breach of its policy or any other request fails the test."""
    problems, file = [], tmp_path / "report.html"
    context = browser.new_context(offline=True, viewport={"width": 1300, "height": 900})

    def open_page(html, address=""):
        file.write_text(html, encoding="utf-8")
        page = context.new_page()
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", problems.append)
        page.on(
            "request", lambda request: request.url.startswith(file.as_uri()) or problems.append(request.url)
        )
        page.goto(file.as_uri() + address)
        return page

    yield open_page
    context.close()
    assert problems == []


@pytest.fixture(scope="session")
def project(tmp_path_factory, isolated_environment):
    repo = make_project(tmp_path_factory.mktemp("page") / "demo")
    repo.commit(
        "Add a folder", {f"web/ui/view{n}.js": "function show(a) {\n  return a;\n}\n" * 60 for n in range(3)}
    )
    return repo


@pytest.fixture(scope="session")
def report(project):
    done = project.sdp("scan", "--format", "html")
    assert done.returncode == 0, done.stderr
    return done.stdout
