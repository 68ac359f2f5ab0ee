"""The manual's recipe for a study on the internet, with nginx and TLS on loopback. All its walks are scripted."""

import contextlib
import csv
import re
import shutil
import subprocess

import pytest
from playwright.sync_api import expect

import vlnmon
from tests.support.browser import LAPTOP
from tests.support.lab import REPO, free_port, until
from tests.support.visitor import open_study, way_for
from vlnmon.human.study import study_named
from vlnmon.results.study.rows import walk_rows, walks_of

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
KEYS = {1: "ArrowUp", 2: "ArrowLeft", 3: "ArrowRight"}
FITS = """() => [...document.querySelectorAll(".instruction, .stage, .pad button, header button")].every((e) => {
  const { left, top, right, bottom } = e.getBoundingClientRect();
  return left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight && e.scrollHeight <= e.clientHeight;
}) && document.querySelector("main").scrollHeight <= document.querySelector("main").clientHeight"""


@contextlib.contextmanager
def proxy(folder, port, dashboards_port):
    if not (nginx := shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")):
        pytest.skip("NOT RUN: there is no nginx")
    certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout privkey.pem -out fullchain.pem"
    subprocess.run(["openssl", *certificate.split()], cwd=folder, check=True, capture_output=True)
    recipe = re.search(r"```nginx\n(.*?)```", (REPO / "docs/human.md").read_text(), re.DOTALL)[1]
    recipe = recipe.replace(":8501", f":{dashboards_port}").replace("listen 443", f"listen 127.0.0.1:{port}")
    recipe = recipe.replace("/etc/ssl/study", str(folder))
    scratch = "".join(f"{each}_temp_path {folder};" for each in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/nginx.pid; events {{}} http {{ {scratch} {recipe} }}"
    )
    process = subprocess.Popen([nginx, "-c", folder / "nginx.conf", "-e", "stderr"])
    try:
        until(lambda: (folder / "nginx.pid").exists() or process.poll() is not None)
        yield
    finally:
        process.kill()
        process.wait()


def begin(page):
    page.locator("button.next").click()
    expect(page.locator(".instruction")).not_to_be_empty()
    return way_for(page.locator(".instruction").text_content())


def move(page, actions, before=0, by_touch=False):
    for step, action in enumerate(actions, before + 1):
        page.locator(f"button[value='{action}']").tap() if by_touch else page.keyboard.press(KEYS[action])
        page.wait_for_function("step => document.querySelector('.steps').textContent === `Step ${step}`", arg=step)


def stop(page):
    page.locator("button.stop").click()
    page.get_by_role("button", name="Confirm STOP").click()
    expect(page.locator("article")).to_be_visible()


def walk(page, by_touch=False):
    move(page, begin(page), by_touch=by_touch)
    stop(page)


def test_five_browsers_share_one_link_for_three_places(lab, outputs, browser):
    port, dashboard = free_port(), lab.dashboard()
    link = open_study(lab, f"https://localhost:{port}", places=3, more="episodes: 0-2")
    with proxy(lab.folder, port, dashboard.port), contextlib.ExitStack() as stack:

        def visit(outside_id, **device):
            context = stack.enter_context(
                browser.new_context(ignore_https_errors=True, **device or {"viewport": LAPTOP})
            )
            context.set_default_timeout(90_000)
            (page := context.new_page()).goto(f"{link}&PROLIFIC_PID={outside_id}")
            return page

        def agreeing(page):
            expect(page.get_by_text("<script>alert(1)</script>")).to_be_visible()
            page.get_by_role("button", name="I agree").click()
            expect(page.get_by_text("Follow the directions")).to_be_visible()
            return page

        phone, reloader, leaver = map(agreeing, (visit("phone", **PHONE), visit("reloader"), visit("leaver")))
        [cookie] = phone.context.cookies()
        assert cookie["secure"] and cookie["httpOnly"] and phone.url.endswith("/join")
        assert phone.request.get(f"https://localhost:{port}/api/coding-agent/runs").status == 404
        expect((late := visit("late")).get_by_text("All places are taken")).to_be_visible()

        walk(leaver)
        move(leaver, begin(leaver)[:2])
        leaver.get_by_role("button", name="Withdraw").click()
        leaver.get_by_role("button", name="Yes, withdraw").click()
        expect(leaver.get_by_text("You have withdrawn")).to_be_visible()
        late.reload()
        agreeing(late)
        expect(visit("too-late").get_by_text("All places are taken")).to_be_visible()

        walk(phone, by_touch=True)
        way = begin(phone)
        move(phone, way[:2], by_touch=True)
        for size in ({"width": 640, "height": 360}, PHONE["viewport"]):
            phone.set_viewport_size(size)
            phone.wait_for_function(FITS)
            phone.screenshot(path=lab.folder / f"phone{size['width']}.png")
        expect(phone.locator(".study")).to_have_css("touch-action", "manipulation")

        walk(reloader)
        other_way = begin(reloader)
        move(reloader, other_way[:3])
        reloader.reload()
        expect(reloader.locator(".steps")).to_have_text("Step 3")
        reloader.screenshot(path=lab.folder / "laptop.png")
        move(reloader, other_way[3:5], 3)

        dashboard.kill()
        lab.dashboard(port=dashboard.port)
        for page, rest, done in ((phone, way[2:], 2), (reloader, other_way[5:], 5)):
            begin(page)
            expect(page.locator(".steps")).to_have_text(f"Step {done}")
            move(page, rest, done, by_touch=page is phone)
            assert "C0FFEE" not in page.content()
            stop(page)
        walk(late)
        begin(late)
        stop(late)
        for page in (phone, reloader, late):
            expect(page.get_by_text("C0FFEE")).to_be_visible()
        loaded = "document.fonts.load(`1em 'vlnmon Telugu'`, 'తెలుగు').then((fonts) => fonts.map((each) => each.status))"
        assert phone.evaluate(loaded) == ["loaded"]

    [row] = vlnmon.board("study/pilot")
    assert (row["scored"], row["broken"], row["not_run"], row["success"]) == (3, 0, 0, 0.6667)
    assert row["notes"] == [
        "study/pilot is scripted: no person played it.",
        "study/pilot: Of 4 participants, 1 withdrew, which leaves 3.",
    ]
    walks = walk_rows(walks_of(study_named("pilot")))
    assert sorted(each["index"] for each in walks) == [0, 1, 2]
    assert [(each["input"], each["num_steps"]) for each in walks[:2]] == [
        ("touch", len(way) + 1),
        ("keys", len(other_way) + 1),
    ]
    assert 300 < walks[0]["frame_px"] <= 360 < walks[1]["frame_px"] and walks[0]["delay_ms"] > 0
    paid = csv.DictReader(lab.vlnmon("study", "pilot", "--payments").stdout.splitlines())
    assert {each["outside_id"]: each["status"] for each in paid} == {
        **dict.fromkeys(("phone", "reloader", "late"), "completed"),
        "leaver": "withdrew",
    }


def test_the_study_page_makes_a_public_link_which_its_owner_can_try_and_close(lab, page):
    url = lab.dashboard().url
    page.goto(f"{url}/study")
    page.get_by_role("textbox", name="Study name").fill("open")
    page.get_by_text("Public link").click()
    page.get_by_role("textbox", name="Consent form").fill("Will you?")
    page.get_by_role("button", name="Create study").click()
    link = page.locator("code", has_text="/join?token=").text_content()
    (tried := page.context.new_page()).goto(link)
    tried.get_by_role("button", name="I agree").click()
    expect(page.get_by_text("1 of 20 places taken")).to_be_visible()
    page.screenshot(path=lab.folder / "study.png")
    page.get_by_role("button", name="Close the study").click()
    page.get_by_role("button", name="Close it").click()
    expect(page.get_by_text("· closed")).to_be_visible()
    tried.goto(f"{url}/human")
    tried.get_by_role("button", name="Start Session").click()
    expect(tried.locator(".steps")).to_have_text("Step 0")
