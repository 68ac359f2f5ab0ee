"""What one control must not do to another on the Monitor."""

from playwright.sync_api import expect

import vlnmon
from bridges.worlds.demo import DEMO100
from tests.support.own import run, write
from tests.support.records import record, write_run


def test_keys_the_step_the_address_and_a_note_survive_each_other(lab, outputs, page):
    """Episode 0 has a length of its own, which shows when its player is there, and is too long to play to its end."""
    turns = f"479 if episode.instruction == {DEMO100.episodes[0].instruction!r} else 40"
    write(lab, agent_py=f"def play(episode): episode.step([2] * ({turns}) + [0])")
    for name in ("run", "other"):
        run(lab, "agent.py:play", name=name, episodes="0-2")
    page.goto(f"{lab.dashboard().url}/?source=agent.play&run=run&episode=2")
    heading, step = page.locator("#vm-episode h3"), page.locator("output")
    page.get_by_role("button", name="Episode 0: fail").click()
    expect(heading).to_have_text("Episode 0")
    expect(step).to_have_text("Step 480 of 480")
    page.keyboard.press("Space")
    page.get_by_role("button", name="Pause").click()
    paused = step.text_content()
    page.get_by_role("button", name="Lay over").click()
    page.get_by_role("combobox", name="Other runs and people").click()
    page.get_by_role("option", name="agent.play/other").click()
    expect(page.locator(".player .legend")).to_contain_text("other")
    expect(step).to_have_text(paused)
    page.get_by_text("Episodes", exact=True).last.click()

    page.get_by_role("combobox", name="Cause").click()
    page.get_by_role("option", name="wrong place").click()
    expect(page.get_by_role("combobox", name="Cause")).not_to_be_focused()
    page.keyboard.press("j")
    expect(heading).to_have_text("Episode 1")

    page.get_by_role("button", name="Note").click()
    page.get_by_role("textbox", name="Note").fill("It only turned.")
    vlnmon.label("run", 1, "dizzy", by="a rule")
    page.get_by_role("button", name="Save note").click()
    expect(page.get_by_text("is saved")).to_be_visible()
    assert [vlnmon.episodes("run")[1][key] for key in ("label", "note")] == ["dizzy", "It only turned."]
    page.keyboard.press("Escape")

    search = page.get_by_role("textbox", name="Search")
    search.fill("nothing")
    search.press("Enter")
    expect(page.get_by_text("No episode matches")).to_be_visible()
    page.go_back()
    expect(search).to_have_value("")
    page.goto(page.url.partition("?")[0] + "board?a=agent.play/run&b=agent.play/other")
    expect(step).to_have_text("Step 480 of 480")


def test_a_refusal_stays_with_its_cause_and_mended_code_is_resumed_from_the_page(lab, page):
    write(lab, agent_py="def play(episode): 1 / 0", vlnmon_yaml="harnesses: {mine: {python: 'agent.py:play'}}")
    run(lab, "baseline", name="other")
    run(lab, "mine", ok=False)
    write(lab, agent_py="def play(episode): episode.stop()")
    page.goto(f"{lab.dashboard().url}/?source=mine&run=run&agent=Baseline+(no+model)&episodes=999")
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.get_by_text("The run did not start")).to_be_visible()
    page.get_by_role("textbox", name="Episodes").fill("0")
    page.keyboard.press("Enter")
    expect(page.get_by_text("The run did not start")).to_have_count(0)

    def show(name):
        page.get_by_role("combobox", name="Run shown").click()
        page.get_by_role("option", name=name).click()
        expect(page.locator("#vm-run")).to_contain_text("finished" if name == "other" else "error")

    page.get_by_role("button", name="Resume").click()
    expect(refusal := page.get_by_text("That is another experiment")).to_be_visible()
    show("other")
    expect(refusal).to_have_count(0)
    show("mine")
    page.get_by_role("button", name="With changed code").click()
    expect(page.locator("#vm-run")).to_contain_text("finished", timeout=60_000)


def test_the_board_on_a_tablet_has_a_cue_a_wide_chart_and_all_its_runs(lab, page):
    for number in range(10):
        write_run(lab.outputs, f"run{number}", [record(0, 0.0)], model=f"m{number}")
    page.set_viewport_size({"width": 820, "height": 1100})
    page.goto(f"{lab.dashboard().url}/board")
    expect(cue := page.get_by_text("Scroll the table sideways")).to_be_visible()
    page.get_by_text("and 2 more runs").click()
    expect(page.locator("details .vm-muted:visible")).to_have_count(3)
    assert page.locator(".st-key-board_charts [data-testid=stColumn]").last.bounding_box()["width"] > 700
    page.set_viewport_size({"width": 1440, "height": 900})
    expect(cue).to_be_hidden()
