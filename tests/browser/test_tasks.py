"""An ObjectNav episode and a question: an agent's in the player, and a person's by keyboard."""

from playwright.sync_api import expect

import vlnmon
from bridges.worlds.demo import QUESTIONS
from tests.support.browser import press_keys, sit_down
from tests.support.own import run

KEYS = {1: "ArrowUp", 2: "ArrowLeft", 3: "ArrowRight"}


def test_an_agents_play_back_and_a_persons_are_compared_with_them(lab, page, outputs):
    for split in ("demo_objects", "demo_questions"):
        run(lab, "baseline", "--split", split, "--condition", "bare", name=split)
    url, right = lab.dashboard().url, QUESTIONS.episodes[0].answer

    page.goto(f"{url}/?run=demo_objects&episode=0")
    expect(page.locator(".stage > .legend")).to_contain_text("View points")
    expect(page.locator(".distance")).to_contain_text("m to the goal")
    expect(page.locator(".vm-totals")).to_contain_text("SR at 0.1 m1.000SR at 0.25 m1.000")
    page.goto(f"{url}/?run=demo_questions&episode=0")
    expect(page.locator(".notes")).to_have_text(f"Answered: {right}. The right answer is {right}.")
    expect(page.locator(".vm-totals")).to_contain_text("Accuracy1.000Chance0.250")
    expect(page.locator(".curve")).to_be_hidden()
    assert "SPL" not in page.locator("[data-testid=stMain]").inner_text()

    poses = vlnmon.load_run("baseline/demo_objects").poses(0)
    sit_down(page, f"{url}/human?split=demo_objects")
    press_keys(page, *(KEYS[pose["action"]] for pose in poses[1:-1]))
    for _ in range(2):
        page.keyboard.press("Enter")
    expect(page.get_by_text("1 of 30 tested")).to_be_visible()

    page.get_by_role("button", name="End Session").click()
    sit_down(page, f"{url}/human?split=demo_questions")
    expect(page.locator(".instruction")).to_contain_text("D. ")
    press_keys(page, "ArrowLeft", "w")
    page.keyboard.press("Enter")
    page.keyboard.press(wrong := "a" if right != "A" else "b")
    expect(page.get_by_role("alertdialog")).to_contain_text(f"Answer {wrong.upper()}?")
    page.keyboard.press("Enter")
    expect(page.get_by_text("1 of 36 tested")).to_be_visible()

    gaps = [vlnmon.compare(f"baseline/{split}", f"human/{split}") for split in ("demo_objects", "demo_questions")]
    assert [(each["paired"], each["only_a"]) for each in gaps] == [(1, 0), (1, 1)]
    lab.vlnmon("verify", "human/demo_objects", "human/demo_questions")
